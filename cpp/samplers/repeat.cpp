// Applies its parts in turn, `times` times, in every `period`-th sweep before sweep `until`. The
// schedule ignores the state, so it keeps whatever the parts leave invariant.
#include "core/state.hpp"

namespace noparama {
namespace {

class Repeat final : public Move {
 public:
  explicit Repeat(const Settings& settings)
      : times_(settings.integer("times")),
        period_(std::max(1, settings.integer("period"))),
        until_(settings.number_or("until", kInfinity)) {
    for (const Settings& part : settings.parts) moves_.push_back(Registry<Move>::make(part));
  }

  void apply(State& state, Context& context) override {
    if (context.sweep % period_ != 0 || context.sweep >= until_) return;
    for (int time = 0; time < times_; ++time) {
      context.workers.poll();
      for (const auto& move : moves_) move->apply(state, context);
    }
  }

 private:
  const int times_, period_;
  const double until_;
  std::vector<std::unique_ptr<Move>> moves_;
};

const bool has_repeat = Registry<Move>::add<Repeat>("repeat");

}  // namespace
}  // namespace noparama
