// A slice sampler in the line of Walker (2007) and Kalli, Griffin and Walker (2011), with a
// threshold. It leaves the exact posterior invariant, and is parallel over points:
//
//   1. (weights, remainder) ~ Dirichlet(sizes − discount, α + K discount).
//   2. Each point draws a slice uniformly below its cluster's reach = min(weight, threshold).
//   3. Sticks are broken off the remainder until it is below every slice.
//   4. Each label is drawn ∝ 1[slice < reach] max(weight, threshold) f(y | θ).
//
// The dense sweep does this for every point. The pruned sweep has the same law, but draws slices
// and labels only for the points that could move: those that DoubtIndex picks. So the choice
// between them may use anything.
#include "samplers/doubt_index.hpp"
#include "samplers/sticks.hpp"

namespace noparama {
namespace {

class Slice final : public Move {
 public:
  explicit Slice(const Settings& settings)
      : fixed_threshold_(settings.number_or("threshold", 0)),
        pruning_(static_cast<Pruning>(settings.integer("prune"))),
        may_screen_(!settings.has("unscreened")) {}

  void apply(State& state, Context& context) override {
    state.require_parameters(context);
    threshold_ =
        fixed_threshold_ > 0 ? fixed_threshold_ : std::min(0.02, 2 / std::sqrt(state.items()));
    log_threshold_ = std::log(threshold_);
    draw_weights(state, context.rng);
    const int occupied = state.cluster_count();
    const int scored = draw_labels(state, context, plan_pruning(state, context));
    context.count("slice", state.items(), state.relocate(traffic_, context.workers));
    context.count("slice_scored", state.items(), scored);
    for (const Component& fresh : std::span(components_).subspan(occupied)) {
      state.close_if_empty(fresh.cluster);
    }
    state.forget_parameters();
  }

 private:
  enum class Pruning { never, where_it_pays, always };

  struct ChunkResult {
    double least_slice;
    int scored;
  };

  void draw_weights(State& state, Rng& rng) {
    sticks_.reset(state, rng);
    double total = sticks_.remainder;
    reaches_.resize(state.id_limit());
    for (const int k : state.clusters()) {
      total += reaches_[k] = std::max(rng.gamma(state.prior().join_weight(state.size(k))), 1e-200);
    }
    sticks_.remainder /= total;
    components_.clear();
    for (const int k : state.clusters()) {
      add_component(k, reaches_[k] / total);
      reaches_[k] = components_.back().reach;
    }
  }

  void add_component(int cluster, double weight) {
    components_.push_back(weight > threshold_ ? Component{cluster, std::log(weight), threshold_}
                                              : Component{cluster, log_threshold_, weight});
  }

  // Returns the number of points scored. The least slice is known only after the pass, so sticks
  // are broken down to a guess, and in the few sweeps where that was too high the pass is repeated
  // with the same slices.
  int draw_labels(State& state, Context& context, bool pruned) {
    const Chunks chunks(state.items());
    const Rng streams = context.rng.fork();
    double slice_density = 0;
    for (const int k : state.clusters()) slice_density += state.size(k) / reaches_[k];
    // Under a discount, sticks shrink so slowly that spare ones cost more than repeats.
    double floor = (state.prior().discount() > 0.1 ? 0.3 : 0.04) / slice_density;
    slivers_.clear();
    while (true) {
      break_sticks(state, floor, context);
      results_.assign(chunks.count(), {});
      draw_chunks(state, components_, chunks.count(), context, traffic_,
                  [&](TileDraw& tile, int c) {
                    results_[c] = pruned ? pruned_pass(state, tile, c, streams.stream(c))
                                         : dense_pass(state, tile, chunks.first(c), chunks.last(c),
                                                      streams.stream(c));
                  });
      const double least = std::ranges::min(results_, {}, &ChunkResult::least_slice).least_slice;
      if (least >= floor || (slivers_.empty() && least >= sticks_.remainder)) break;
      floor = least;
    }
    int scored = 0;
    for (const ChunkResult& result : results_) scored += result.scored;
    return scored;
  }

  void break_sticks(State& state, double floor, Context& context) {
    while (sticks_.remainder > floor) slivers_.push_back(sticks_.break_one(context));
    std::erase_if(slivers_, [&](double weight) {
      if (weight <= floor) return false;
      add_component(Sticks::open(state, components_.size(), context.rng), weight);
      return true;
    });
  }

  ChunkResult dense_pass(const State& state, TileDraw& tile, int first, int last, Rng rng) const {
    const Rng slicing = rng.fork(), choice = rng.fork();
    Lanes lowest = Lanes::Ones();
    for_each_tile(first, last, [&](Items items) {
      const int* const labels = &state.labels()[items[0]];
      Lanes slices = Lanes::Constant(kInfinity);
      for (std::size_t lane = 0; lane < items.size(); ++lane) slices[lane] = reaches_[labels[lane]];
      slices *= uniforms_from(items[0], slicing);
      lowest = lowest.min(slices);
      tile.draw(items, labels, slices, uniforms_from(items[0], choice));
    });
    return {lowest.minCoeff(), last - first};
  }

  ChunkResult pruned_pass(State& state, TileDraw& tile, int chunk, Rng rng) {
    Visits& visits = scratch<Visits>();
    const double least = index_.pick(state, chunk, reaches_, rng, visits);
    if (screens_ && visits.first_low < visits.last_low)
      index_.screen(state, tile.components(), visits);
    int index = 0;
    for_each_tile(state.data(), visits.items, [&](Items items) {
      tile.draw(items, &visits.labels[index * kTile], visits.slices[index], visits.uniforms[index]);
      ++index;
    });
    return {least, static_cast<int>(visits.items.size())};
  }

  // Decides for or against a pruned sweep, rebuilding the index when that should pay. Costs are in
  // dense sweeps.
  bool plan_pruning(State& state, Context& context) {
    if (pruning_ == Pruning::always) {
      if (!index_.built() || context.sweep % 4 == 0) {
        index_.build(state, components_, 0.3, context.workers);
      }
      pruned_cost(state, context.workers);
      return true;
    }
    if (pruning_ == Pruning::never || state.items() < 2000 || --pause_ > 0) return false;
    double cost = index_.built() ? pruned_cost(state, context.workers) : 1;
    waste_ += std::max(0.0, cost - fresh_cost_);
    if (cost >= 1 || waste_ > 2) {
      index_.build(state, components_, 0, context.workers);
      cost = fresh_cost_ = index_.built() ? pruned_cost(state, context.workers) : 1;
      waste_ = 0;
      // A fresh index that does not pay will not pay soon.
      pause_ = backoff_ = cost < 0.8 ? 0 : std::min(1000, 8 * backoff_ + 6);
    }
    return cost < 1;
  }

  double pruned_cost(State& state, Workers& workers) {
    const auto picks =
        index_.check(state, components_, std::min(sticks_.remainder, threshold_), workers);
    // In rough nanoseconds for a point. Screening scores a few new components too, and the point's
    // own without vector instructions.
    const double each = 0.2 + 0.018 * state.table().parameter_size(), fetching = 8;
    const double scoring = 4 + state.cluster_count() * each;
    const double screening = 16 + (picks.loose_clusters + 16) * each;
    screens_ = may_screen_ && (screening < scoring || pruning_ == Pruning::always);
    return (picks.doubtful * (fetching + scoring) +
            picks.low * (fetching + std::min(screening, scoring))) /
           (state.items() * scoring);
  }

  const double fixed_threshold_;
  const Pruning pruning_;
  const bool may_screen_;
  double threshold_ = 1, log_threshold_ = 0;
  Sticks sticks_;
  // The weights of sticks too light, so far, for any slice.
  std::vector<double> slivers_;
  std::vector<double> reaches_;
  std::vector<ChunkResult> results_;
  std::vector<Component> components_;
  std::vector<Traffic> traffic_;

  DoubtIndex index_;
  double fresh_cost_ = 0, waste_ = 0;
  bool screens_ = false;
  int pause_ = 0, backoff_ = 0;
};

const bool has_slice = Registry<Move>::add<Slice>("slice");

}  // namespace
}  // namespace noparama
