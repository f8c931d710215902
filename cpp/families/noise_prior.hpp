#pragma once

#include <span>

#include "families/gamma_prior.hpp"

namespace noparama {

// A cluster's noise variance is InvGamma(shape, rate), of which either may be learnt.
class NoisePrior {
 public:
  explicit NoisePrior(const Settings& settings);

  double shape() const { return precision_.shape(); }
  double rate() const { return precision_.rate(0); }
  // shape × log rate − log Γ(shape)
  double log_normaliser() const { return log_normaliser_; }
  double log_density(double variance) const {
    return log_normaliser_ - (shape() + 1) * std::log(variance) - rate() / variance;
  }
  double draw(Rng& rng) const { return draw(shape(), rate(), rng); }
  static double draw(double shape, double rate, Rng& rng);

  bool learns() const { return precision_.learns(); }
  template <class Parameters>
  void learn(std::span<const Parameters* const> clusters, Rng& rng) {
    double precisions = 0, log_precisions = 0;
    for (const Parameters* p : clusters) {
      precisions += 1 / p->variance;
      log_precisions -= std::log(p->variance);
    }
    precision_.learn(static_cast<int>(clusters.size()), log_precisions, &precisions, rng);
    refresh();
  }
  double log_hyperprior() const { return precision_.log_hyperprior(); }
  // The shape, then the rate.
  void set_values(const double* in);

 private:
  void refresh();

  GammaPrior precision_;
  double log_normaliser_ = 0;
};

}  // namespace noparama
