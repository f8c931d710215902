#pragma once

#include "core/random.hpp"
#include "core/settings.hpp"

namespace noparama {

// A positive number: fixed, or learnt under a Gamma(shape, rate) prior.
struct Hyperparameter {
  double value = 1, shape = 0, rate = 0;

  // Entry `index` of `key`, and of `key`_shape and `key`_rate when it is learnt.
  static Hyperparameter read(const Settings& settings, const std::string& key, int index = 0) {
    const double value = settings.array(key).at(index);
    if (!settings.has(key + "_shape")) return {value};
    return {value, settings.array(key + "_shape").at(index),
            settings.array(key + "_rate").at(index)};
  }

  bool learnt() const { return shape > 0; }

  // The Gibbs update under a likelihood value^more_shape exp(-more_rate value).
  void update(double more_shape, double more_rate, Rng& rng) {
    if (!learnt()) return;
    // Beyond these ends the products that the families form would overflow.
    value = std::clamp(rng.gamma(shape + more_shape) / (rate + more_rate), 1e-100, 1e100);
  }

  // The next value of a variance, given `count` normal deviations with this sum of squares.
  double draw_variance(double count, double squares, Rng& rng) const {
    const auto log_density = [&](double x) {
      if (std::abs(x) > 230) return -kInfinity;
      return (shape - 0.5 * count) * x - rate * std::exp(x) - 0.5 * squares * std::exp(-x);
    };
    return std::exp(slice_sample(std::log(value), 2, log_density, rng));
  }

  double log_prior() const {
    if (!learnt()) return 0;
    return shape * std::log(rate) - log_gamma(shape) + (shape - 1) * std::log(value) - rate * value;
  }
};

}  // namespace noparama
