#pragma once

#include <span>

#include "core/hyperparameter.hpp"

namespace noparama {

// A cluster's noise variance is InvGamma(shape, rate), of which either may be learnt.
class NoisePrior {
 public:
  explicit NoisePrior(const Settings& settings);

  double shape() const { return shape_.value; }
  double rate() const { return rate_.value; }
  // shape × log rate − log Γ(shape)
  double log_normaliser() const { return log_normaliser_; }
  double log_density(double variance) const {
    return log_normaliser_ - (shape() + 1) * std::log(variance) - rate() / variance;
  }
  double draw(Rng& rng) const { return draw(shape(), rate(), rng); }
  static double draw(double shape, double rate, Rng& rng);

  bool learns() const { return shape_.learnt() || rate_.learnt(); }
  template <class Parameters>
  void learn(std::span<const Parameters* const> clusters, Rng& rng) {
    double precisions = 0, log_precisions = 0;
    for (const Parameters* p : clusters) {
      precisions += 1 / p->variance;
      log_precisions -= std::log(p->variance);
    }
    update(static_cast<double>(clusters.size()), precisions, log_precisions, rng);
  }
  double log_hyperprior() const { return shape_.log_prior() + rate_.log_prior(); }
  void set(double shape, double rate);

 private:
  void update(double count, double precisions, double log_precisions, Rng& rng);

  Hyperparameter shape_, rate_;
  double log_normaliser_ = 0;
};

}  // namespace noparama
