#include "core/random.hpp"

#include <array>

namespace noparama {
namespace {

// Layers of equal area that cover exp(−x² / 2). Layer i is widths[i] wide, and lies between
// heights[i] and heights[i + 1]; layer 0 stands for the base and the tail.
struct Ziggurat {
  static constexpr int kLayers = 256;
  // The one value for which the last layer ends at height 1.
  static constexpr double kTail = 3.6541528853610088;

  Ziggurat() {
    heights[1] = std::exp(-0.5 * square(widths[1] = kTail));
    const double area = kTail * heights[1] +
                        std::sqrt(0.5 * std::numbers::pi) * std::erfc(kTail / std::numbers::sqrt2);
    widths[0] = area / heights[1];
    for (int i = 2; i < kLayers; ++i) {
      heights[i] = heights[i - 1] + area / widths[i - 1];
      widths[i] = std::sqrt(-2 * std::log(heights[i]));
    }
    heights[kLayers] = 1;
  }

  std::array<double, kLayers + 1> widths{}, heights{};
};

const Ziggurat ziggurat;

}  // namespace

// Marsaglia and Tsang's (2000) ziggurat, with separate bits for the layer and the place in it.
double Rng::normal() {
  const auto& [widths, heights] = ziggurat;
  while (true) {
    const std::uint64_t bits = mix(key_ += kStep), layer = bits % Ziggurat::kLayers;
    const double x = (2 * to_unit(bits) - 1) * widths[layer];
    if (std::abs(x) < widths[layer + 1]) return x;
    while (layer == 0) {
      const double beyond = -std::log(uniform()) / Ziggurat::kTail;
      if (-2 * std::log(uniform()) > square(beyond))
        return std::copysign(Ziggurat::kTail + beyond, x);
    }
    if (std::lerp(heights[layer], heights[layer + 1], uniform()) < std::exp(-0.5 * x * x)) return x;
  }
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
  if (a == 1 && b > 0) {
    const double log_rest = std::log(uniform()) / b;
    // expm1 is much slower, and needed only near 0.
    return log_rest < -0.01 ? 1 - std::exp(log_rest) : -std::expm1(log_rest);
  }
  const double first = log_gamma_draw(a);
  return 1 / (1 + std::exp(log_gamma_draw(b) - first));
}

}  // namespace noparama
