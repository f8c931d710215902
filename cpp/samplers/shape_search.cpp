#include "samplers/shape_search.hpp"

namespace noparama {
namespace {

// A step is first tried on a few members of each cluster, and then on many.
constexpr int kFew = 48, kMany = 1024;
constexpr int kRefits = 8, kProposals = 512, kJudges = 8;

using Blocks = std::array<std::vector<int>, 2>;

std::vector<int> some_members(State& state, int cluster, int most, Rng& rng) {
  std::vector<int> items(std::min(most, state.size(cluster)));
  for (int i = 0; i < std::ssize(items); ++i) items[i] = state.shuffle_member(cluster, i, rng);
  return items;
}

void refit(ClusterTable& table, int cluster, Items items, int times, Rng& rng) {
  table.clear(cluster);
  table.update(cluster, items);
  for (int time = 0; time < times; ++time) table.update_parameters(cluster, items, rng);
}

// The log likelihood of the blocks' items under a mixture of the pair, less the price of a cluster.
double log_score_apart(const ClusterTable& table, Clusters pair, const Blocks& blocks) {
  const double log_size = std::log(blocks[0].size() + blocks[1].size());
  const double log_sizes[2] = {std::log(blocks[0].size()), std::log(blocks[1].size())};
  double sum = -0.5 * (table.parameter_size() + 2) * log_size;
  for (const auto& block : blocks) {
    for (const int item : block) {
      double scores[2] = {log_sizes[0], log_sizes[1]};
      table.add_log_likelihood(item, pair, scores);
      sum += log_add(scores[0], scores[1]) - log_size;
    }
  }
  return sum;
}

bool explains_both(State& state, Clusters pair, int joined, int most, Sampling sampling, Rng& rng) {
  const double most_ratio = sampling == Sampling::by_size ? 16 : 1;
  const int smaller = std::min(state.size(pair[0]), state.size(pair[1]));
  Blocks blocks;
  for (const int h : {0, 1}) {
    const double ratio = std::min(most_ratio, 1.0 * state.size(pair[h]) / smaller);
    blocks[h] = some_members(state, pair[h], static_cast<int>(ratio * most), rng);
  }
  std::vector<int> items = blocks[0];
  items.insert(items.end(), blocks[1].begin(), blocks[1].end());
  refit(state.table(), joined, items, kRefits, rng);
  return state.table().log_likelihood(joined, items) > log_score_apart(state.table(), pair, blocks);
}

// Gives each item to the likelier of the pair. False if either gets none.
bool divide(const ClusterTable& table, Clusters pair, Items items, Blocks& blocks) {
  blocks = {};
  for (const int item : items) {
    double scores[2] = {};
    table.add_log_likelihood(item, pair, scores);
    blocks[scores[1] > scores[0]].push_back(item);
  }
  return !blocks[0].empty() && !blocks[1].empty();
}

// Leaves in `best` the proposal that most improves on the cluster for some of these members.
void search(ClusterTable& table, int cluster, Items items, int trial, int best, Rng& rng) {
  std::vector<double> current(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    table.add_log_likelihood(items[i], {&cluster, 1}, &current[i]);
  }
  double best_gain = -1;
  for (int proposal = 0; proposal < kProposals; ++proposal) {
    const Seed seed{items[rng.below(items.size())], items[rng.below(items.size())]};
    table.propose(trial, seed, rng);
    double gain = 0;
    for (std::size_t i = 0; i < items.size() && (i < kJudges || gain > 0); ++i) {
      if (items[i] == seed.anchor || items[i] == seed.companion) continue;
      double score = -current[i];
      table.add_log_likelihood(items[i], {&trial, 1}, &score);
      gain += std::max(score - 1, 0.0);
    }
    if (gain > best_gain) best_gain = gain, table.copy_parameters(best, trial);
  }
}

bool pair_explains_better(ClusterTable& table, Clusters pair, int cluster, Items items, Rng& rng) {
  Blocks blocks;
  for (int round = 0; round < kRefits; ++round) {
    if (!divide(table, pair, items, blocks)) return false;
    for (const int h : {0, 1}) refit(table, pair[h], blocks[h], 1, rng);
  }
  return log_score_apart(table, pair, blocks) > table.log_likelihood(cluster, items);
}

}  // namespace

void join_refitted(State& state, Context& context, Sampling sampling) {
  std::vector<int> clusters(state.clusters().begin(), state.clusters().end());
  std::ranges::stable_sort(clusters, std::greater(), [&](int k) { return state.size(k); });
  for (std::size_t a = 0; a < clusters.size(); ++a) {
    for (std::size_t b = a + 1; b < clusters.size(); ++b) {
      context.workers.poll();
      const int pair[2] = {clusters[a], clusters[b]}, joined = state.open();
      state.table().copy_parameters(joined, pair[0]);
      if (!explains_both(state, pair, joined, kFew, sampling, context.rng) ||
          !explains_both(state, pair, joined, kMany, sampling, context.rng)) {
        state.close_if_empty(joined);
        continue;
      }
      std::vector<int> block;
      for (const int k : pair) std::ranges::copy(state.members(k), std::back_inserter(block));
      state.regroup(pair, {&joined, 1}, {&block, 1});
      clusters[a] = joined;
      clusters.erase(clusters.begin() + b--);
    }
  }
}

void split_searched(State& state, Context& context) {
  ClusterTable& table = state.table();
  Rng& rng = context.rng;
  for (const int cluster : std::vector(state.clusters().begin(), state.clusters().end())) {
    if (state.size(cluster) < 2 * kJudges) continue;
    context.workers.poll();
    const std::vector<int> many = some_members(state, cluster, kMany, rng);
    const Items few = Items(many).first(std::min<std::size_t>(kFew, many.size()));
    const int pair[2] = {state.open(), state.open()};
    search(table, cluster, few, pair[0], pair[1], rng);
    table.copy_parameters(pair[0], cluster);
    Blocks blocks;
    if (pair_explains_better(table, pair, cluster, few, rng) &&
        pair_explains_better(table, pair, cluster, many, rng) &&
        divide(table, pair, state.members(cluster), blocks)) {
      state.regroup({&cluster, 1}, pair, blocks);
    }
    for (const int k : pair) state.close_if_empty(k);
  }
}

}  // namespace noparama
