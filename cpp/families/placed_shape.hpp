#pragma once

#include "families/family.hpp"
#include "families/noise_prior.hpp"

namespace noparama {

// What the families share whose clusters are a shape, placed somewhere and blurred by normal noise.
// The data lie within about 1 of the origin. A place is Student's t with 2 degrees of freedom and
// scale 1/2, whose tails let a far outlier have a cluster like any other. The noise has variance
// `least_variance` + v, where v follows the NoisePrior, or is 0 if `known_noise`.
template <class Parameters>
class PlacedShape {
 public:
  using Statistics = NoStatistics;

  explicit PlacedShape(const Settings& settings)
      : noise_(settings),
        least_variance_(settings.number("least_variance")),
        known_noise_(settings.number("known_noise") != 0) {}

  Statistics empty_statistics() const { return {}; }

  bool learns() const { return noise_.learns(); }
  void learn(std::span<const Parameters* const> clusters, Rng& rng) { noise_.learn(clusters, rng); }
  double log_hyperprior() const { return noise_.log_hyperprior(); }
  std::vector<double> hyperparameters() const { return {noise_.shape(), noise_.rate()}; }
  void set_hyperparameters(Row in) { noise_.set_values(in); }

 protected:
  double total_variance(double v) const { return least_variance_ + v; }
  double draw_variance(Rng& rng) const { return known_noise_ ? 0 : noise_.draw(rng); }
  double log_variance_prior(double v) const { return known_noise_ ? 0 : noise_.log_density(v); }

  // The next v, under a log likelihood that `count` deviations inform.
  template <class LogLikelihood>
  double update_variance(double v, double count, LogLikelihood log_likelihood, Rng& rng) const {
    if (known_noise_) return 0;
    const auto log_density = [&](double log_v) {
      const double trial = std::exp(log_v);
      return noise_.log_density(trial) + log_v + log_likelihood(trial);
    };
    return std::exp(slice_sample(std::log(v), 0.5 + 4 / std::sqrt(count + 1), log_density, rng));
  }

  // A place is this times a standard normal vector.
  static double draw_place_scale(Rng& rng) { return 0.5 / std::sqrt(-std::log(rng.uniform())); }

  static double log_place_prior(double squared_norm, int dimensions) {
    // log Γ(1 + d/2) − (d/2) log(π/2)
    constexpr double kConstants[] = {-0.34657359027997264, -0.4515827052894548,
                                     -0.3926911874612631};
    return kConstants[dimensions - 1] - (1 + 0.5 * dimensions) * std::log1p(2 * squared_norm);
  }

 private:
  NoisePrior noise_;
  double least_variance_;
  bool known_noise_;
};

}  // namespace noparama
