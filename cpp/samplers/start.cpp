#include "samplers/start.hpp"

#include <numeric>

#include "kernels/tile_draw.hpp"
#include "samplers/gibbs_scan.hpp"
#include "samplers/shape_search.hpp"

namespace noparama {
namespace {

constexpr int kFirstSample = 1500, kGrowth = 4, kMostPieces = 64, kWorstRows = 256;
constexpr int kSearchPeriod = 3;
// With more parameters than this, their price makes the searches join small pieces of different
// groups, which they cannot part again.
constexpr int kMostSearchedParameters = 8;

// Cuts the items into pieces labelled from `first` on: k-means++ seeding, with each item given to
// its nearest seed. Returns the next free label.
int cut(const Data& data, Items items, int pieces, int first, std::vector<int>& labels, Rng& rng) {
  std::vector<double> distances(items.size(), kInfinity);
  for (int piece = first, seed = items[rng.below(items.size())];;) {
    for (std::size_t at = 0; at < items.size(); ++at) {
      const double distance = data.squared_distance(items[at], seed);
      if (distance < distances[at]) distances[at] = distance, labels[items[at]] = piece;
    }
    double rest = rng.uniform() * std::reduce(distances.begin(), distances.end());
    const auto next = std::ranges::find_if(distances, [&](double d) { return (rest -= d) < 0; });
    if (++piece == first + pieces || next == distances.end()) return piece;
    seed = items[next - distances.begin()];
  }
}

std::vector<int> oversegment(const Data& data, Rng& rng) {
  // Pieces are costly in many dimensions, and splits are easy to find there.
  const int most = std::clamp(32 * kMostPieces / data.columns, kMostPieces / 4, kMostPieces);
  std::vector<int> items(data.rows), labels(data.rows);
  std::iota(items.begin(), items.end(), 0);
  cut(data, items, std::clamp(data.rows / 10, 1, most), 0, labels, rng);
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
    level_ = sample(rounded_up(kFirstSample));
    state_ = std::make_unique<State>(
        level_, Snapshot{oversegment(level_.data, context_.rng), {}, {}}, context_);
    settle(*make_scan(), 10, 30);
    while (state_->items() < items) {
      extend(rounded_up(std::int64_t{kGrowth} * state_->items()), items);
      rescue_worst_rows();
      const auto slice = Registry<Move>::make({"slice", {{"prune", {0}}}, {}});
      settle(*slice, 3, 30);
      if (state_->items() <= kLargestRecut) recut_outsized(*slice);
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
    const bool searches = !collapsed && state_->table().parameter_size() <= kMostSearchedParameters;
    const auto sams = Registry<Move>::make(
        {"sams",
         {{"collapsed", {collapsed}}, {"levels", {7}}, {"singly", {8}}, {"screen", {64}}},
         {}});
    for (int sweep = 0, unchanged = 0; sweep < most && unchanged < calm; ++sweep) {
      const int before = state_->cluster_count();
      state_->update_given_partition(context_);
      allocation.apply(*state_, context_);
      // Uncollapsed proposals cost more, and the searches do most of their work.
      // In many dimensions they cost more too, and seldom fail when they are needed.
      const bool wide = state_->data().columns > 48;
      const int proposals = searches ? 4 : wide ? before + 4 : 4 * before + 8;
      for (int proposal = 0; proposal < proposals; ++proposal) sams->apply(*state_, context_);
      if (searches && sweep % kSearchPeriod == kSearchPeriod - 1) {
        join_refitted(*state_, context_, Sampling::equally);
        split_searched(*state_, context_);
      }
      unchanged = state_->cluster_count() == before ? unchanged + 1 : 0;
    }
    // On fewer rows the evidence is too thin for this, and the chain joins such pieces itself.
    if (searches && state_->items() >= kFirstSample)
      join_refitted(*state_, context_, Sampling::by_size);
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

    state_ = std::make_unique<State>(level_ = sample(size), state_->hyperparameters());
    const std::size_t width = state_->table().parameter_size();
    std::vector<Component> components;
    for (const auto& [members, rank] : sizes_and_ranks) {
      components.push_back({state_->open(), std::log(members)});
      state_->table().unpack(components.back().cluster, &parameters[width * rank]);
    }
    assign(components);
    for (const Component& component : components) state_->close_if_empty(component.cluster);
  }

  // A field of many small clusters looks like one wide cluster, which no single split improves.
  // So clusters far larger than is typical are cut up on trial.
  void recut_outsized(Move& allocation) {
    if (!state_->table().conjugate() || state_->cluster_count() < 8) return;
    std::vector<int> sizes;
    for (const int k : state_->clusters()) sizes.push_back(state_->size(k));
    std::ranges::sort(sizes);
    const int typical = std::max(10, sizes[sizes.size() / 2]);
    if (sizes.back() < 4 * typical) return;

    Snapshot trial{std::vector<int>(state_->items()), {}, state_->hyperparameters()};
    int next = 0;
    for (const int k : state_->clusters()) {
      const int size = state_->size(k);
      const int pieces =
          size < 4 * typical ? 1 : std::min(2 * size / typical, 2 * state_->cluster_count());
      next = cut(level_.data, state_->members(k), pieces, next, trial.labels, context_.rng);
    }
    auto before = std::move(state_);
    state_ = std::make_unique<State>(level_, trial, context_);
    settle(allocation, 3, 30);
    if (!(state_->log_joint() > before->log_joint())) state_ = std::move(before);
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

  static constexpr int kLargestRecut = 100'000;

  const Problem& whole_;
  Problem level_;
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
