#include "samplers/start.hpp"

#include <numeric>

#include "kernels/tile_draw.hpp"
#include "samplers/gibbs_scan.hpp"

namespace noparama {
namespace {

constexpr int kFirstSample = 1500, kGrowth = 4, kMostPieces = 64, kWorstRows = 256;

// k-means++ seeding, with each row given to its nearest seed.
std::vector<int> oversegment(const Data& data, Rng& rng) {
  const int pieces = std::clamp(data.rows / 10, 1, kMostPieces);
  std::vector<int> labels(data.rows);
  std::vector<double> distances(data.rows, kInfinity);
  for (int piece = 0, seed = rng.below(data.rows); piece < pieces; ++piece) {
    for (int item = 0; item < data.rows; ++item) {
      const double distance = data.squared_distance(item, seed);
      if (distance < distances[item]) distances[item] = distance, labels[item] = piece;
    }
    double rest = rng.uniform() * std::reduce(distances.begin(), distances.end());
    const auto next = std::ranges::find_if(distances, [&](double d) { return (rest -= d) < 0; });
    if (next == distances.end()) break;
    seed = static_cast<int>(next - distances.begin());
  }
  return labels;
}

class Start {
 public:
  Start(const Problem& problem, Rng rng, Workers& workers)
      : whole_(problem), context_{rng, workers, tally_} {}

  Snapshot run() {
    const int items = whole_.data.rows;
    const auto rounded_up = [&](std::int64_t size) {
      return static_cast<int>(2 * size > items ? items : size);
    };
    const Problem first = sample(rounded_up(kFirstSample));
    state_ = std::make_unique<State>(first, Snapshot{oversegment(first.data, context_.rng), {}, {}},
                                     context_);
    settle(*make_scan(), 10, 30);
    while (state_->items() < items) {
      extend(rounded_up(std::int64_t{kGrowth} * state_->items()), items);
      rescue_worst_rows();
      settle(*Registry<Move>::make({"slice", {{"prune", {0}}}, {}}), 3, 30);
    }
    State target(whole_, {});
    if (state_->cluster_count() > target.prior().capacity()) {
      extend(items, target.prior().capacity());
    }
    Snapshot snapshot = state_->snapshot(context_);
    snapshot.hyperparameters[0] = target.prior().alpha.value;
    return snapshot;
  }

 private:
  // A small α keeps out the stray clusters that would otherwise grow with the sample.
  Problem sample(int size) {
    const double alpha = whole_.data.rows > 2 * kFirstSample ? 1e-3 : 1;
    Problem problem{whole_.data, whole_.family, {"pitman_yor", {}, {}}};
    problem.prior.values = {{"alpha", {alpha}}, {"discount", {0}}};
    if (size == whole_.data.rows) return problem;

    // Selection sampling: each row is taken with the share that is still needed.
    const Data& data = whole_.data;
    rows_.clear();
    for (int item = 0, needed = size; needed > 0; ++item) {
      if (context_.rng.below(data.rows - item) >= needed) continue;
      rows_.insert(rows_.end(), data.row(item), data.row(item) + data.columns);
      --needed;
    }
    problem.data = {rows_.data(), size, data.columns, static_cast<std::size_t>(data.columns)};
    return problem;
  }

  std::unique_ptr<Move> make_scan() const {
    if (state_->table().conjugate()) return Registry<Move>::make({"algorithm3", {}, {}});
    return Registry<Move>::make({"algorithm8", {{"auxiliary", {1}}, {"informed", {1}}}, {}});
  }

  // Sweeps until the number of clusters has held for `calm` sweeps.
  void settle(Move& allocation, int calm, int most) {
    const double collapsed = state_->table().conjugate();
    const auto sams = Registry<Move>::make(
        {"sams",
         {{"collapsed", {collapsed}}, {"levels", {7}}, {"singly", {8}}, {"screen", {64}}},
         {}});
    for (int sweep = 0, unchanged = 0; sweep < most && unchanged < calm; ++sweep) {
      const int before = state_->cluster_count();
      state_->update_given_partition(context_);
      allocation.apply(*state_, context_);
      for (int proposal = 0; proposal < 4 * before + 8; ++proposal) sams->apply(*state_, context_);
      unchanged = state_->cluster_count() == before ? unchanged + 1 : 0;
    }
  }

  // Divides a new sample among the largest clusters.
  void extend(int size, int most_clusters) {
    std::vector<double> parameters;
    state_->pack_parameters(context_, parameters);
    std::vector<std::pair<int, int>> sizes_and_ranks;
    for (const int k : state_->clusters())
      sizes_and_ranks.emplace_back(state_->size(k), state_->rank(k));
    std::ranges::sort(sizes_and_ranks, std::greater());
    sizes_and_ranks.resize(std::min(state_->cluster_count(), most_clusters));

    state_ = std::make_unique<State>(sample(size), state_->hyperparameters());
    const std::size_t width = state_->table().parameter_size();
    std::vector<Component> components;
    for (const auto& [members, rank] : sizes_and_ranks) {
      components.push_back({state_->open(), std::log(members)});
      state_->table().unpack(components.back().cluster, &parameters[width * rank]);
    }
    assign(components);
    for (const Component& component : components) state_->close_if_empty(component.cluster);
  }

  void assign(std::span<const Component> components) {
    fit_.resize(state_->items());
    redraw_all(*state_, components, context_, traffic_, fit_.data());
    state_->forget_parameters();
  }

  void rescue_worst_rows() {
    const auto scan = make_scan();
    for (int round = 0; round < 8; ++round) {
      std::vector<int> worst(state_->items());
      std::iota(worst.begin(), worst.end(), 0);
      std::ranges::partial_sort(worst, worst.begin() + kWorstRows, {},
                                [&](int i) { return fit_[i]; });
      worst.resize(kWorstRows);
      for (const int item : worst) state_->retract(item);
      const int before = state_->cluster_count();
      static_cast<GibbsScan&>(*scan).reseat(*state_, worst, context_);
      if (state_->cluster_count() == before) return;

      state_->require_parameters(context_);
      std::vector<Component> components;
      for (const int k : state_->clusters()) components.push_back({k, std::log(state_->size(k))});
      assign(components);
    }
  }

  const Problem& whole_;
  Tally tally_;
  Context context_;
  std::vector<double> rows_;
  std::unique_ptr<State> state_;
  std::vector<Traffic> traffic_;
  std::vector<float> fit_;
};

}  // namespace

Snapshot fast_start(const Problem& problem, Rng rng, Workers& workers) {
  return Start(problem, rng, workers).run();
}

}  // namespace noparama
