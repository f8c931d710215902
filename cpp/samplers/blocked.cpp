// Ishwaran and James's (2001) blocked Gibbs sampler. It leaves invariant the posterior under the
// Dirichlet process truncated to H sticks: v_h ~ Beta(1 + n_h, α + Σ_{l > h} n_l), v_H = 1, and
// then each label ∝ weight_h f(y | θ_h).
//
// Each sweep first redraws which stick each cluster sits on, from its law given the partition:
// the perfect label-swap move, which also lets this sampler follow any other.
#include "kernels/tile_draw.hpp"

namespace noparama {
namespace {

class Blocked final : public Move {
 public:
  explicit Blocked(const Settings& settings)
      : truncation_(static_cast<int>(settings.number_or("truncation", 0))) {}

  void apply(State& state, Context& context) override {
    state.require_parameters(context);
    const double alpha = state.prior().alpha.value;
    // The error in the data's marginal density is below 4 n (α / (1 + α))^(H − 1).
    const double enough = std::ceil(1 + std::log(4e6 * state.items()) / std::log1p(1 / alpha));
    if (truncation_ == 0 && enough > kMostSticks) {
      throw std::invalid_argument("alpha is too large for blocked Gibbs; use the slice sampler");
    }
    const int sticks = truncation_ > 0 ? truncation_ : static_cast<int>(enough);
    seat_clusters(state, sticks, context.rng);
    context.count("last_stick", 1, seats_.back() != kNoCluster);

    components_.clear();
    fresh_.clear();
    int later = state.items();
    double log_rest = 0;
    for (int h = 0; h < sticks; ++h) {
      int cluster = seats_[h];
      if (cluster == kNoCluster) {
        fresh_.push_back(cluster = state.open());
        state.table().draw_prior(cluster, context.rng);
      }
      later -= state.size(cluster);
      const double here = context.rng.log_gamma_draw(1 + state.size(cluster));
      const double rest = h + 1 < sticks ? context.rng.log_gamma_draw(alpha + later) : -kInfinity;
      const double total = log_add(here, rest);
      components_.push_back({cluster, log_rest + here - total});
      log_rest += rest - total;
    }
    context.count("blocked", state.items(), redraw_all(state, components_, context, traffic_));
    for (const int cluster : fresh_) state.close_if_empty(cluster);
    state.forget_parameters();
  }

 private:
  static constexpr int kMostSticks = 100'000, kAttempts = 1000;

  // Untruncated, the next stick is empty with weight α or takes a cluster with weight its size.
  // Truncation lumps the sticks from the last on, so a seating holds if one cluster at most is left
  // for them. If none does, the truncation is far too low, as "last_stick" shows: the clusters are
  // then packed, and the items of those without a stick must move.
  void seat_clusters(State& state, int sticks, Rng& rng) {
    for (int attempt = state.cluster_count() > sticks ? kAttempts : 0;; ++attempt) {
      const double gap_weight = attempt < kAttempts ? state.prior().alpha.value : 0;
      waiting_.assign(state.clusters().begin(), state.clusters().end());
      seats_.assign(sticks, kNoCluster);
      int unseated = state.items();
      for (int h = 0; h < sticks && unseated > 0; ++h) {
        double rest = rng.uniform() * (unseated + (h + 1 < sticks ? gap_weight : 0));
        const auto next =
            std::ranges::find_if(waiting_, [&](int k) { return (rest -= state.size(k)) < 0; });
        if (next == waiting_.end()) continue;
        unseated -= state.size(seats_[h] = *next);
        waiting_.erase(next);
      }
      if (unseated == 0 || attempt >= kAttempts) return;
    }
  }

  const int truncation_;
  std::vector<int> seats_, waiting_, fresh_;
  std::vector<Component> components_;
  std::vector<Traffic> traffic_;
};

const bool has_blocked = Registry<Move>::add<Blocked>("blocked");

}  // namespace
}  // namespace noparama
