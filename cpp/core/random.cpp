#include "core/random.hpp"

namespace noparama {

// Marsaglia's polar method.
double Rng::normal() {
  has_spare_ = !has_spare_;
  if (!has_spare_) return spare_normal_;
  double x, y, radius;
  do {
    x = 2 * uniform() - 1;
    y = 2 * uniform() - 1;
    radius = x * x + y * y;
  } while (radius >= 1);
  const double scale = std::sqrt(-2 * std::log(radius) / radius);
  spare_normal_ = y * scale;
  return x * scale;
}

// Marsaglia and Tsang (2000).
double Rng::gamma(double shape) {
  if (!std::isfinite(shape)) return shape;
  if (shape < 1) return std::exp(log_gamma_draw(shape));
  const double d = shape - 1.0 / 3, c = 1 / std::sqrt(9 * d);
  while (true) {
    const double x = normal(), root = 1 + c * x;
    if (root <= 0) continue;
    const double v = root * root * root, u = uniform();
    if (u < 1 - 0.0331 * square(x * x) || std::log(u) < 0.5 * x * x + d * (1 - v + std::log(v))) {
      return d * v;
    }
  }
}

double Rng::log_gamma_draw(double shape) {
  if (shape <= 0) return -kInfinity;
  if (!(shape < 1)) return std::log(gamma(shape));
  const double boosted = std::log(gamma(shape + 1));
  return boosted + std::log(uniform()) / shape;
}

double Rng::beta(double a, double b) {
  const double first = log_gamma_draw(a);
  return 1 / (1 + std::exp(log_gamma_draw(b) - first));
}

}  // namespace noparama
