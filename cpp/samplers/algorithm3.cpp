// Neal (2000), algorithm 3: a Gibbs scan of the partition with the parameters integrated out.
// A cluster's score is its predictive without the item; a fresh one's is the prior predictive.
#include "samplers/gibbs_scan.hpp"

namespace noparama {
namespace {

class Algorithm3 final : public GibbsScan {
 public:
  explicit Algorithm3(const Settings&) : GibbsScan(1, false) {}

 private:
  void begin(State& state, Context&) override { state.forget_parameters(); }

  void score(State& state, int item, Clusters options, double* scores, Rng&) override {
    state.table().add_log_predictive(item, options, state.label(item), scores);
  }
};

const bool has_algorithm3 = Registry<Move>::add<Algorithm3>("algorithm3");

}  // namespace
}  // namespace noparama
