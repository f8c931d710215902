#pragma once

#include "core/hyperparameter.hpp"
#include "families/family.hpp"

namespace noparama {

// Probability vectors, side by side in blocks, each under a symmetric Dirichlet law with a
// concentration of its own. The base of the families whose statistics count cells.
class DirichletBlocks {
 public:
  struct Counts {
    Eigen::ArrayXd cells, totals;  // the second by block

    void clear() { cells.setZero(), totals.setZero(); }
    void merge(const Counts& other) { cells += other.cells, totals += other.totals; }
  };
  using Posterior = Counts;

  struct Parameters {
    Eigen::ArrayXd log_chances;
  };

  // "levels" has the size of each block.
  explicit DirichletBlocks(const Settings& settings);

  void condition(const Counts& counts, Posterior& post) const { post = counts; }
  double log_marginal(const Posterior& post) const;
  void draw_prior(Parameters& p, Rng& rng) const { draw(none_, p, rng); }
  void draw(const Posterior& post, Parameters& p, Rng& rng) const;
  void estimate(const Posterior& post, Parameters& p) const;

  bool learns() const { return concentrations_[0].learnt(); }
  void learn(std::span<const Parameters* const> clusters, Rng& rng);
  double log_hyperprior() const;
  // Each block's concentration.
  std::vector<double> hyperparameters() const;
  void set_hyperparameters(Row in);

  // The log probability of each cell, block after block.
  int parameter_size() const { return starts_.back(); }
  void pack(const Parameters& p, double* out) const { std::ranges::copy(p.log_chances, out); }
  void unpack(Row in, Parameters& p) const {
    p.log_chances = Eigen::Map<const Eigen::ArrayXd>(in, parameter_size());
  }

 protected:
  int blocks() const { return static_cast<int>(concentrations_.size()); }
  int levels(int block) const { return starts_[block + 1] - starts_[block]; }
  double concentration(int block) const { return concentrations_[block].value; }
  auto block_of(const Parameters& p, int block) const {
    return p.log_chances.segment(starts_[block], levels(block));
  }

  std::vector<int> starts_{0};
  Counts none_;

 private:
  std::vector<Hyperparameter> concentrations_;
};

}  // namespace noparama
