#include "kernels/categorical.hpp"

#include "core/numeric.hpp"
#include "kernels/eigen.hpp"

namespace noparama {
namespace {

using Packet = Eigen::Map<Eigen::Array<double, kPacket, 1>>;

}  // namespace

void Choice::reset(int options) {
  options_ = options;
  if (std::ssize(scores_) < options + kPacket) {
    for (auto* values : {&scores_, &factors_, &cumulative_}) values->resize(2 * options + kPacket);
  }
  for (int j = 0; j < options; j += kPacket) Packet(scores() + j).setZero();
}

void Choice::weigh() {
  // An impossible option must not set the scale, or all the others could underflow.
  double best = -kInfinity;
  for (int j = 0; j < options_; ++j) best = std::max(best, factors_[j] > 0 ? scores_[j] : best);
  best_ = best;
  double* const weights = cumulative_.data();
  for (int j = 0; j < options_; j += kPacket) {
    Packet(weights + j) = (Packet(scores() + j) - best).min(0.0).max(-700.0).exp();
  }
  double total = 0;
  for (int j = 0; j < options_; ++j) weights[j] = total += weights[j] * factors_[j];
}

int Choice::draw(double uniform) const {
  const double target = uniform * cumulative_[options_ - 1];
  int option = 0;
  for (int j = 0; j + 1 < options_; ++j) option += cumulative_[j] < target;
  return option;
}

double Choice::log_probability(int option) const {
  return scores_[option] - best_ + std::log(factors_[option] / cumulative_[options_ - 1]);
}

}  // namespace noparama
