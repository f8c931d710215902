#pragma once

#include "core/state.hpp"

namespace noparama {

// The weights of the components that hold no item, in size-biased order.
class Sticks {
 public:
  // Their sum, on the scale on which a cluster weighs Gamma(size − discount).
  double remainder = 0;

  void reset(State& state, Rng& rng) {
    discount_ = state.prior().discount();
    count_ = state.cluster_count();
    alpha_ = state.prior().draw_concentration(count_, rng);
    remainder = rng.gamma(shape());
  }

  double break_one(Context& context) {
    context.workers.poll();
    refuse_if(++count_ > kMostSticks);
    const double share = context.rng.beta(1 - discount_, shape());
    return share * std::exchange(remainder, remainder * (1 - share));
  }

  // Opens a cluster for a stick, with parameters from the base measure.
  static int open(State& state, std::size_t components, Rng& rng) {
    refuse_if(components > state.items() + kMostNewComponents);
    const int cluster = state.open();
    state.table().draw_prior(cluster, rng);
    return cluster;
  }

 private:
  static constexpr int kMostSticks = 100'000'000;
  static constexpr std::size_t kMostNewComponents = 500'000;

  // A finite mixture's last stick must get exactly 0, whatever the rounding.
  double shape() const {
    const double shape = alpha_ + count_ * discount_;
    return discount_ < 0 && shape < -0.5 * discount_ ? 0 : shape;
  }

  static void refuse_if(bool too_many) {
    if (too_many) throw std::invalid_argument("alpha or the discount is too large for slicing");
  }

  double alpha_ = 1, discount_ = 0;
  int count_ = 0;
};

}  // namespace noparama
