// What the normal families with independent columns share: the likelihood, and the base measure
// σ² ~ InvGamma(dof / 2, scale / 2), μ_j | σ² ~ N(mean_j, σ² / kappa). There are `variances` of σ²
// to a cluster: one for each column, or one for all. `rounding` is as in NormalKernel.
//
// Under "select", each column is relevant with a chance that is uniform a priori. In the others
// kappa is so large that all clusters share the mean. Otherwise a cluster would pay for a mean in
// every column of noise, and on wide data one cluster for each row would be the cheapest fit.
#pragma once

#include "families/column_moments.hpp"
#include "families/gamma_prior.hpp"

namespace noparama {

class AxisGaussian {
 public:
  using Statistics = ColumnMoments;

  struct Parameters {
    Eigen::ArrayXd means, precisions;
    Eigen::ArrayXd log_peaks;
  };

  // By column, a count and the mean's centre; by variance, the Gamma law of its precision.
  struct Law {
    Eigen::ArrayXd counts, means, shapes, rates;
  };

  AxisGaussian(const Settings& settings, int variances);

  int columns() const { return static_cast<int>(mean_.size()); }
  Statistics empty_statistics() const { return Statistics(columns()); }

  double log_likelihood(const Parameters& p, Row row) const;
  Lanes log_likelihood(const Parameters& p, const Tile& tile) const;
  void expect_gaps(bool gaps) { gaps_ = gaps; }
  Lanes log_observed(const Parameters& p, const GappyTile& tile) const;
  void simulate(const Parameters& p, double* row, Rng& rng) const;

  double log_marginal(const Law& law) const;
  void draw_prior(Parameters& p, Rng& rng) const { draw(base_, p, rng); }
  void draw(const Law& law, Parameters& p, Rng& rng) const;
  void estimate(const Law& law, Parameters& p) const;

  double log_ratio_bound(const Parameters& upper, const Parameters& lower, double power) const;
  double bounding_power(const Statistics& s) const {
    return bounding_power_for(columns(), s.counts.minCoeff());
  }

  bool learns() const { return selects_ || kappa_.learnt() || prior_.learns(); }
  void learn_with_statistics(std::span<const Statistics* const> statistics,
                             std::span<Parameters* const> clusters, Rng& rng);
  void learn(std::span<const Parameters* const> clusters, Rng& rng);
  double log_hyperprior() const;
  // dof, each variance's scale, kappa, and under "select" 1 for each relevant column, else 0.
  std::vector<double> hyperparameters() const;
  void set_hyperparameters(Row in);

  // Each column's mean, then each column's standard deviation.
  int parameter_size() const { return 2 * columns(); }
  void pack(const Parameters& p, double* out) const;
  void unpack(Row in, Parameters& p) const;

 protected:
  void find_law(const Statistics& s, Law& law) const;

  Eigen::ArrayXd mean_, rounding_, kappas_;

 private:
  int variance_of(int column) const { return std::min(column, variances_ - 1); }
  double kappa_of(int column) const;
  void refresh_base();
  void finish(Parameters& p) const;

  Hyperparameter kappa_;
  bool selects_;
  Eigen::ArrayXd relevant_;
  int variances_;
  GammaPrior prior_;
  Law base_;
  bool gaps_ = false;
};

}  // namespace noparama
