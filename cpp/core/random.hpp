#pragma once

#include <bit>
#include <cstdint>

#include "core/numeric.hpp"

namespace noparama {

// A counter-based stream (SplitMix64). Any element or sub-stream can be had without the ones
// before it, so vector lanes and threads draw the same numbers in any order. The distributions are
// written here because those of <random> differ between standard libraries.
class Rng {
 public:
  explicit Rng(std::uint64_t key) : key_(mix(key + kStep)) {}

  Rng stream(std::uint64_t index) const { return Rng(key_ ^ mix(index + kStep)); }
  Rng fork() { return Rng(mix(key_ += kStep)); }

  // In (0, 1), never at either end.
  double uniform() { return to_unit(mix(key_ += kStep)); }
  double uniform_at(std::uint64_t index) const { return to_unit(mix(key_ + (index + 1) * kStep)); }

  int below(std::size_t count) { return static_cast<int>(uniform() * static_cast<double>(count)); }
  double normal();
  double gamma(double shape);
  // The logarithm of a Gamma(shape, 1) draw, which stays finite where the draw would be 0.
  double log_gamma_draw(double shape);
  double beta(double a, double b);

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  static double to_unit(std::uint64_t bits) {
    return std::bit_cast<double>((bits >> 12) | 0x3ff0000000000000) - (1 - 0x1p-53);
  }

  std::uint64_t key_;
};

// One update of x that leaves exp(log_density) invariant (Neal 2003, stepping out and shrinkage).
template <class LogDensity>
double slice_sample(double x, double width, LogDensity log_density, Rng& rng) {
  constexpr int kSteps = 16;
  const double level = log_density(x) + std::log(rng.uniform());
  if (!std::isfinite(level)) return x;
  double low = x - width * rng.uniform(), high = low + width;
  int left = rng.below(kSteps), right = kSteps - 1 - left;
  while (left-- > 0 && log_density(low) > level) low -= width;
  while (right-- > 0 && log_density(high) > level) high += width;
  while (true) {
    const double trial = low + (high - low) * rng.uniform();
    if (trial == x || log_density(trial) >= level) return trial;
    (trial < x ? low : high) = trial;
  }
}

}  // namespace noparama
