// Neal (2000), algorithm 3: a Gibbs scan of the partition with the parameters integrated out.
// A cluster's score is its predictive without the item; a fresh one's is the prior predictive.
//
// Where few items move, it scores a tile at once and draws only whether each stays, up to the first
// that does not. Every item still gets its exact conditional, so the tile's length may be anything.
#include "kernels/pack.hpp"
#include "samplers/gibbs_scan.hpp"

namespace noparama {
namespace {

class Algorithm3 final : public GibbsScan {
 public:
  explicit Algorithm3(const Settings& settings)
      : GibbsScan(1, false), always_ahead_(settings.has("always_ahead")) {}

 private:
  // Shorter runs do not repay a tile.
  static constexpr int kLeastRun = 8;

  void begin(State& state, Context&) override {
    state.forget_parameters();
    // Scores past the first item that leaves are lost, which matters less if they come free.
    leavers_per_tile_ = state.table().predicts_by_tile() ? 1.5 : 0.3;
  }

  void score(State& state, int item, Clusters options, double* scores, Rng&) override {
    state.table().add_log_predictive(item, options, state.label(item), scores);
  }

  Run look_ahead(State& state, int first, Clusters options, Rng& rng) override {
    if (!always_ahead_ && restlessness() * kLeastRun > leavers_per_tile_) return {};
    const double wanted = always_ahead_ ? kTile : leavers_per_tile_ / (restlessness() + 1e-9);
    const int length =
        std::min(state.items() - first, static_cast<int>(std::min<double>(kTile, wanted)));
    const Clusters own = Clusters(state.labels()).subspan(first, length);
    if (scores_.size() < options.size()) scores_.resize(options.size());
    for (std::size_t j = 0; j < options.size(); ++j) scores_[j].setZero();
    for_each_tile(first, first + length, [&](Items items) {
      state.table().add_predictive_scores(items, options, own, scores_[0].data());
    });

    const double discount = state.prior().discount();
    Lanes homes = Lanes::Constant(kNoCluster), own_scores = Lanes::Zero(), leaving = Lanes::Zero();
    for (int lane = 0; lane < length; ++lane) {
      homes[lane] = own[lane];
      own_scores[lane] = scores_[state.rank(own[lane])][lane];
    }
    for (int j = 0; j < std::ssize(options); ++j) {
      const double factor =
          j < state.cluster_count() ? state.size(options[j]) - discount : fresh_weight();
      const Lanes weights = factor * (scores_[j] - own_scores).max(-600.0).min(600.0).exp();
      leaving += where_equal(homes, options[j], Lanes::Zero(), weights);
    }
    for (int lane = 0; lane < length; ++lane) {
      const int others = state.size(own[lane]) - 1;
      const double staying = others - discount;
      if (others == 0 || rng.uniform() * (staying + leaving[lane]) > staying) return {lane, true};
    }
    return {length, false};
  }

  const bool always_ahead_;
  double leavers_per_tile_ = 0;
  LaneTable scores_;
};

const bool has_algorithm3 = Registry<Move>::add<Algorithm3>("algorithm3");

}  // namespace
}  // namespace noparama
