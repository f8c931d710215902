// A slice sampler in the line of Walker (2007) and Kalli, Griffin and Walker (2011), with a
// threshold. It leaves the exact posterior invariant, and is parallel over points:
//
//   1. (weights, remainder) ~ Dirichlet(sizes − discount, α + K discount).
//   2. Each point draws a slice uniformly below its cluster's reach = min(weight, threshold).
//   3. Sticks are broken off the remainder until it is below every slice.
//   4. Each label is drawn ∝ 1[slice < reach] max(weight, threshold) f(y | θ).
//
// The dense sweep does this for every point. The pruned sweep has the same law, but draws slices
// and labels only for the points that could move: those with a slice low enough to reach a new or
// loose component, and those that DoubtIndex picks. So the choice between them may use anything.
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
        fixed_threshold_ > 0 ? fixed_threshold_ : std::min(0.25, 2 / std::sqrt(state.items()));
    draw_weights(state, context.rng);
    const int occupied = state.cluster_count();
    const bool pruned = plan_pruning(state, context);
    if (pruned) {
      pruned_sweep(state, context);
    } else {
      dense_sweep(state, context);
    }
    context.count("slice", state.items(), state.relocate(traffic_, context.workers));
    context.count("slice_scored", state.items(), pruned ? std::ssize(visits_) : state.items());
    if (pruned) index_.follow(state, traffic_);
    for (const Component& fresh : std::span(components_).subspan(occupied)) {
      state.close_if_empty(fresh.cluster);
    }
    state.forget_parameters();
  }

 private:
  enum class Pruning { never, where_it_pays, always };

  struct Visit {
    int item;
    double slice, uniform;
  };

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

  void break_sticks(State& state, double least_slice, Context& context) {
    const double discount = state.prior().discount();
    for (int sticks = state.cluster_count() + 1; remainder_ > least_slice; ++sticks) {
      context.workers.poll();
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
    const auto slices_of = [&](Items items) {
      Lanes slices = uniforms_from(items[0], slicing);
      const int* labels = &state.labels()[items[0]];
      for (std::size_t lane = 0; lane < items.size(); ++lane)
        slices[lane] *= reaches_[labels[lane]];
      slices.tail(kTile - items.size()) = threshold_;
      return slices;
    };
    const Chunks chunks(state.items());
    std::vector<double> least(chunks.count());
    context.workers.run(chunks.count(), true, [&](int chunk) {
      Lanes lowest = Lanes::Ones();
      for_each_tile(chunks.first(chunk), chunks.last(chunk),
                    [&](Items items) { lowest = lowest.min(slices_of(items)); });
      least[chunk] = lowest.minCoeff();
    });
    break_sticks(state, std::ranges::min(least), context);
    draw_tiles(state, components_, threshold_, chunks, context, traffic_,
               [&](TileDraw& tile, Items items) {
                 tile.draw(items, slices_of(items), uniforms_from(items[0], choice));
               });
  }

  void pruned_sweep(State& state, Context& context) {
    Rng& rng = context.rng;
    visits_.clear();
    visited_.resize(state.items());
    double least_slice = low_slice_;
    for (const int k : state.clusters()) {
      const Items members = state.members(k);
      rng.thin(state.size(k), low_slice_ / reaches_[k], [&](int index) {
        const double slice = rng.uniform() * std::min(low_slice_, reaches_[k]);
        least_slice = std::min(least_slice, slice);
        add_visit({members[index], slice, rng.uniform()});
      });
    }
    index_.thin(state, rng, [&](int item, double rate) {
      if (visited_[item]) return;
      const double slice = std::lerp(low_slice_, reaches_[state.label(item)], rng.uniform());
      add_visit({item, slice, rate * rng.uniform()});
    });
    for (const Visit& visit : visits_) visited_[visit.item] = false;

    // If no slice is low, the remainder is below every slice or is capped by the threshold, in
    // which case all slices are low.
    break_sticks(state, least_slice, context);
    draw_tiles(state, components_, threshold_, Chunks(static_cast<int>(visits_.size())), context,
               traffic_, [&](TileDraw& tile, Items indices) {
                 int items[kTile];
                 Lanes slices = Lanes::Constant(threshold_), uniforms = Lanes::Ones();
                 for (std::size_t lane = 0; lane < indices.size(); ++lane) {
                   const Visit& visit = visits_[indices[lane]];
                   items[lane] = visit.item;
                   slices[lane] = visit.slice;
                   uniforms[lane] = visit.uniform;
                 }
                 tile.draw({items, indices.size()}, slices, uniforms);
               });
  }

  void add_visit(Visit visit) {
    visited_[visit.item] = true;
    visits_.push_back(visit);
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
    low_slice_ = std::max(std::min(remainder_, threshold_), index_.check(state, components_));
    double visits = index_.expected_visits();
    for (const int k : state.clusters()) {
      visits += state.size(k) * std::min(1.0, low_slice_ / reaches_[k]);
    }
    // Rough nanoseconds: to score a point, and to pick and fetch one out of order.
    const double scoring =
        2 + state.cluster_count() * (0.2 + 0.018 * state.table().parameter_size());
    return visits / state.items() * (1 + 20 / scoring);
  }

  const double fixed_threshold_;
  const Pruning pruning_;
  double threshold_ = 1, alpha_ = 1, remainder_ = 0, low_slice_ = 0;
  std::vector<double> reaches_;
  std::vector<Component> components_;
  std::vector<Traffic> traffic_;

  DoubtIndex index_;
  std::vector<Visit> visits_;
  std::vector<bool> visited_;
  double fresh_cost_ = 0, waste_ = 0;
  int pause_ = 0, backoff_ = 0;
};

const bool has_slice = Registry<Move>::add<Slice>("slice");

}  // namespace
}  // namespace noparama
