// The parameter update of the Informed Sampler, after the idea of Jampani et al. (2015). It leaves
// each cluster's posterior base(θ) Π f(y | θ) invariant.
//
// With probability `local` it makes the family's own update. Otherwise it proposes θ′ from a
// mixture q of the base measure and a density built on two random members, and accepts with
// R = likelihood(θ′) importance(θ′) / [likelihood(θ) importance(θ)], importance = base / q.
#include "core/state.hpp"

namespace noparama {
namespace {

class Informed final : public Move {
 public:
  explicit Informed(const Settings& settings) : local_(settings.number("local")) {}

  void apply(State& state, Context& context) override {
    state.require_parameters(context);
    ClusterTable& table = state.table();
    Rng& rng = context.rng;
    const int trial = state.open();
    for (const int cluster : state.clusters()) {
      context.workers.poll();
      const Items members = state.members(cluster);
      if (rng.uniform() < local_) {
        table.update_parameters(cluster, members, rng);
        continue;
      }
      const Seed seed{members[rng.below(members.size())], members[rng.below(members.size())]};
      const auto log_weight = [&](int k) {
        return table.log_likelihood(k, members) + table.log_importance_weight(k, seed);
      };
      table.propose_safely(trial, seed, rng);
      const bool accepted = std::log(rng.uniform()) < log_weight(trial) - log_weight(cluster);
      if (accepted) table.copy_parameters(cluster, trial);
      context.count("global_parameters", 1, accepted);
    }
    state.close_if_empty(trial);
  }

 private:
  const double local_;
};

const bool has_informed = Registry<Move>::add<Informed>("informed");

}  // namespace
}  // namespace noparama
