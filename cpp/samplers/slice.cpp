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

namespace noparama {
namespace {

class Slice final : public Move {
 public:
  explicit Slice(const Settings& settings)
      : fixed_threshold_(settings.number_or("threshold", 0)),
        pruning_(static_cast<Pruning>(settings.integer("prune"))) {}

  void apply(State& state, Context& context) override {
    state.require_parameters(context);
    threshold_ =
        fixed_threshold_ > 0 ? fixed_threshold_ : std::min(0.02, 2 / std::sqrt(state.items()));
    draw_weights(state, context.rng);
    const int occupied = state.cluster_count();
    int scored = state.items();
    if (plan_pruning(state, context)) {
      scored = pruned_sweep(state, context);
    } else {
      dense_sweep(state, context);
    }
    context.count("slice", state.items(), state.relocate(traffic_, context.workers));
    context.count("slice_scored", state.items(), scored);
    for (const Component& fresh : std::span(components_).subspan(occupied)) {
      state.close_if_empty(fresh.cluster);
    }
    state.forget_parameters();
  }

 private:
  static constexpr int kMostSticks = 200'000'000, kMostNewComponents = 500'000;

  enum class Pruning { never, where_it_pays, always };

  void draw_weights(State& state, Rng& rng) {
    const double discount = state.prior().discount();
    alpha_ = state.prior().draw_concentration(state.cluster_count(), rng);
    remainder_ = rng.gamma(stick_shape(state.cluster_count(), discount));
    double total = remainder_;
    reaches_.resize(state.id_limit());
    for (const int k : state.clusters()) {
      total += reaches_[k] = std::max(rng.gamma(state.size(k) - discount), 1e-200);
    }
    remainder_ /= total;
    components_.clear();
    for (const int k : state.clusters()) {
      add_component(k, reaches_[k] / total);
      reaches_[k] = components_.back().reach;
    }
  }

  // A finite mixture's last stick must get exactly 0, whatever the rounding.
  double stick_shape(int sticks, double discount) const {
    const double shape = alpha_ + sticks * discount;
    return discount < 0 && shape < -0.5 * discount ? 0 : shape;
  }

  void add_component(int cluster, double weight) {
    components_.push_back(
        {cluster, std::log(std::max(weight, threshold_)), std::min(weight, threshold_)});
  }

  template <class LeastSliceOfChunk>
  void break_sticks(State& state, Chunks chunks, Context& context, LeastSliceOfChunk least_of) {
    std::vector<double> least(chunks.count());
    context.workers.run(chunks.count(), true, [&](int chunk) { least[chunk] = least_of(chunk); });
    const double least_slice = std::ranges::min(least);
    const double discount = state.prior().discount();
    for (int sticks = state.cluster_count() + 1; remainder_ > least_slice; ++sticks) {
      context.workers.poll();
      if (sticks > kMostSticks || std::ssize(components_) > state.items() + kMostNewComponents) {
        throw std::invalid_argument("alpha or the discount is too large for the slice sampler");
      }
      const double share = context.rng.beta(1 - discount, stick_shape(sticks, discount));
      const double weight = remainder_ * share;
      remainder_ *= 1 - share;
      if (weight <= least_slice) continue;
      add_component(state.open(), weight);
      state.table().draw_prior(components_.back().cluster, context.rng);
    }
  }

  void dense_sweep(State& state, Context& context) {
    const Rng slicing = context.rng.fork(), choice = context.rng.fork();
    const auto slices_of = [&](Items items) -> Lanes {
      Lanes reaches = Lanes::Constant(kInfinity);
      const int* const labels = &state.labels()[items[0]];
      for (std::size_t lane = 0; lane < items.size(); ++lane)
        reaches[lane] = reaches_[labels[lane]];
      return reaches * uniforms_from(items[0], slicing);
    };
    const Chunks chunks(state.items());
    break_sticks(state, chunks, context, [&](int chunk) {
      Lanes lowest = Lanes::Ones();
      for_each_tile(chunks.first(chunk), chunks.last(chunk),
                    [&](Items items) { lowest = lowest.min(slices_of(items)); });
      return lowest.minCoeff();
    });
    draw_chunks(state, components_, chunks.count(), context, traffic_, [&](TileDraw& tile, int c) {
      for_each_tile(chunks.first(c), chunks.last(c), [&](Items items) {
        tile.draw(items, &state.labels()[items[0]], slices_of(items),
                  uniforms_from(items[0], choice));
      });
    });
  }

  // Returns the number of points scored.
  int pruned_sweep(State& state, Context& context) {
    const Chunks chunks(state.items());
    const Rng streams = context.rng.fork();
    visits_.resize(chunks.count());
    break_sticks(state, chunks, context, [&](int chunk) {
      return index_.pick(state, chunk, reaches_, streams.stream(chunk), visits_[chunk]);
    });
    draw_chunks(state, components_, chunks.count(), context, traffic_, [&](TileDraw& tile, int c) {
      const Visits& visits = visits_[c];
      int index = 0;
      for_each_tile(state.data(), visits.items, [&](Items items) {
        tile.draw(items, visits.labels.data() + index * kTile, visits.slices[index],
                  visits.uniforms[index]);
        ++index;
      });
    });
    int scored = 0;
    for (const Visits& visits : visits_) scored += static_cast<int>(visits.items.size());
    return scored;
  }

  // Decides for or against a pruned sweep, rebuilding the index when that should pay. Costs are in
  // dense sweeps.
  bool plan_pruning(State& state, Context& context) {
    if (pruning_ == Pruning::always) {
      if (!index_.built() || context.sweep % 4 == 0) {
        index_.build(state, components_, 0.3, context.workers);
      }
      pruned_cost(state);
      return true;
    }
    if (pruning_ == Pruning::never || state.items() < 2000 || --pause_ > 0) return false;
    double cost = index_.built() ? pruned_cost(state) : 1;
    waste_ += std::max(0.0, cost - fresh_cost_);
    if (cost >= 1 || waste_ > 2) {
      index_.build(state, components_, 0, context.workers);
      cost = fresh_cost_ = index_.built() ? pruned_cost(state) : 1;
      waste_ = 0;
      // A fresh index that does not pay will not pay soon.
      pause_ = backoff_ = cost < 0.8 ? 0 : std::min(1000, 8 * backoff_ + 6);
    }
    return cost < 1;
  }

  double pruned_cost(State& state) {
    const double visits = index_.check(state, components_, std::min(remainder_, threshold_));
    // Rough nanoseconds: to score a point, and to pick and fetch one out of order.
    const double scoring =
        4 + state.cluster_count() * (0.2 + 0.018 * state.table().parameter_size());
    return visits / state.items() * (1 + 8 / scoring);
  }

  const double fixed_threshold_;
  const Pruning pruning_;
  double threshold_ = 1, alpha_ = 1, remainder_ = 0;
  std::vector<double> reaches_;
  std::vector<Component> components_;
  std::vector<Traffic> traffic_;

  DoubtIndex index_;
  std::vector<Visits> visits_;
  double fresh_cost_ = 0, waste_ = 0;
  int pause_ = 0, backoff_ = 0;
};

const bool has_slice = Registry<Move>::add<Slice>("slice");

}  // namespace
}  // namespace noparama
