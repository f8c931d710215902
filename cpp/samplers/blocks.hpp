// For the moves that choose clusters by their statistics, and so must weigh states that they have
// not entered.
#pragma once

#include "core/state.hpp"

namespace noparama {

// A cluster's statistics, perhaps in scratch space.
struct Block {
  int cluster, size;
};

inline void list_blocks(const State& state, std::vector<Block>& blocks) {
  blocks.clear();
  for (const int cluster : state.clusters()) blocks.push_back({cluster, state.size(cluster)});
}

// The caller closes the result's cluster.
inline Block join(State& state, Block a, Block b) {
  const Block both{state.open(), a.size + b.size};
  for (const int part : {a.cluster, b.cluster}) state.table().merge(both.cluster, part);
  return both;
}

// The log posterior odds of the merged state, without the prior's cost of a cluster.
inline double log_merge_odds(State& state, Block a, Block b) {
  const auto log_weight = [&](Block block) {
    return state.prior().log_block(block.size) + state.table().log_marginal(block.cluster);
  };
  const Block both = join(state, a, b);
  const double odds = log_weight(both) - log_weight(a) - log_weight(b);
  state.close_if_empty(both.cluster);
  return odds;
}

}  // namespace noparama
