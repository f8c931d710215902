#include "core/cluster_table.hpp"

namespace noparama {
namespace {

constexpr double kBaseShare = 0.1;

}  // namespace

double ClusterTable::log_likelihood(int cluster, Items items) const {
  double sum = 0;
  for_each_tile(items, [&](Items tile) {
    alignas(64) double scores[kTile] = {};
    add_scores(tile, {&cluster, 1}, scores);
    for (std::size_t lane = 0; lane < tile.size(); ++lane) sum += scores[lane];
  });
  return sum;
}

void ClusterTable::propose_safely(int cluster, Seed seed, Rng& rng) {
  if (rng.uniform() < kBaseShare) {
    draw_prior(cluster, rng);
  } else {
    propose(cluster, seed, rng);
  }
}

double ClusterTable::log_importance_weight(int cluster, Seed seed) {
  return -log_add(std::log(kBaseShare),
                  std::log(1 - kBaseShare) + log_proposal_ratio(cluster, seed));
}

}  // namespace noparama
