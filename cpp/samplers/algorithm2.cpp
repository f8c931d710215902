// Neal (2000), algorithm 2: a Gibbs scan of partition and parameters for conjugate models.
// A cluster's score is its likelihood. A fresh one's is the prior predictive, and if chosen it
// draws its parameters from the posterior given the item.
#include "samplers/gibbs_scan.hpp"

namespace noparama {
namespace {

class Algorithm2 final : public GibbsScan {
 public:
  explicit Algorithm2(const Settings&) : GibbsScan(1, false) {}

 private:
  void begin(State& state, Context& context) override { state.require_parameters(context); }

  void score(State& state, int item, Clusters options, double* scores, Rng&) override {
    state.table().add_log_likelihood(item, state.clusters(), scores);
    state.table().add_log_predictive(item, options.last(1), kNoCluster,
                                     scores + state.cluster_count());
  }

  void on_birth(State& state, int cluster, Rng& rng) override {
    state.table().update_parameters(cluster, {}, rng);
  }
};

const bool has_algorithm2 = Registry<Move>::add<Algorithm2>("algorithm2");

}  // namespace
}  // namespace noparama
