// Neal (2000), algorithm 8: a Gibbs scan of partition and parameters for any model. Every score is
// a likelihood; the fresh clusters hold auxiliary parameters from the base measure, the first of
// which is the item's own if it is a singleton.
//
// When `informed`, auxiliaries come from a proposal q built on the item instead, and their scores
// are multiplied by base / q.
#include "samplers/gibbs_scan.hpp"
#include "samplers/neighbours.hpp"

namespace noparama {
namespace {

class Algorithm8 final : public GibbsScan {
 public:
  explicit Algorithm8(const Settings& settings)
      : GibbsScan(settings.integer("auxiliary"), true),
        informed_(settings.number_or("informed", 0) != 0) {}

 private:
  void begin(State& state, Context& context) override { state.require_parameters(context); }

  void score(State& state, int item, Clusters options, double* scores, Rng& rng) override {
    ClusterTable& table = state.table();
    if (informed_) {
      const Seed seed{item, state.items() > 1 ? draw_partner(state.data(), {&item, 1}, 3, rng) : 0};
      for (int j = state.cluster_count(); j < std::ssize(options); ++j) {
        table.propose_safely(options[j], seed, rng);
        scores[j] = table.log_importance_weight(options[j], seed);
      }
      if (const int own = state.label(item); own != kNoCluster && state.size(own) == 1) {
        scores[state.rank(own)] = table.log_importance_weight(own, seed);
      }
    } else {
      for (const int cluster : options.subspan(state.cluster_count()))
        table.draw_prior(cluster, rng);
    }
    table.add_log_likelihood(item, options, scores);
  }

  const bool informed_;
};

const bool has_algorithm8 = Registry<Move>::add<Algorithm8>("algorithm8");

}  // namespace
}  // namespace noparama
