#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace noparama {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kLogPi = 1.1447298858494002;
inline constexpr double kLogTwoPi = 1.8378770664093453;

// Unlike std::lgamma, safe to call from several threads.
double log_gamma(double x);

double log_multivariate_gamma(double x, int dimension);

inline double square(double x) { return x * x; }

inline double log_add(double a, double b) {
  const double high = std::max(a, b);
  return std::isinf(high) ? high : high + std::log1p(std::exp(std::min(a, b) - high));
}

}  // namespace noparama
