// A triadic split-merge move, derived from van Rossum's idea of moves between two and three
// clusters. It uses split_merge.hpp's ratio with the sequential allocator and anchors (i, j, k):
//
//   i, j together                     1 → 2   selection beta
//   i, j apart, with chance beta      2 → 1   selection 1 / beta
//   otherwise, k with one of them     2 → 3   selection 1
//   otherwise, all three apart        3 → 2   selection 1
#include "samplers/sequential_allocator.hpp"

namespace noparama {
namespace {

class Triadic final : public Move {
 public:
  explicit Triadic(const Settings& settings)
      : beta_(settings.number("beta")),
        step_(settings, "triadic", std::make_unique<SequentialAllocator>(settings)) {}

  void apply(State& state, Context& context) override {
    if (state.items() < 2) return;
    const double beta = state.items() == 2 ? 1 : beta_;
    const auto anchors = step_.draw_anchors(state, std::min(3, state.items()), context.rng);
    const Items triple(anchors), pair = triple.first(2);
    const int i = state.label(anchors[0]), j = state.label(anchors[1]);
    if (i == j || context.rng.uniform() < beta) {
      step_.split_or_merge(state, context, pair, std::log(beta));
    } else if (const int k = state.label(anchors[2]); k == i || k == j) {
      step_.attempt(state, context, pair, triple, 0);
    } else {
      step_.attempt(state, context, triple, pair, 0);
    }
  }

 private:
  const double beta_;
  SplitMerge step_;
};

const bool has_triadic = Registry<Move>::add<Triadic>("triadic");

}  // namespace
}  // namespace noparama
