// Jain and Neal's (2004) simple random split: split_merge.hpp's ratio, with a random pair of
// anchors, selection 1 and a fair coin for every other item, so q = 2^−(items − 2).
#include "samplers/split_merge.hpp"

namespace noparama {
namespace {

struct CoinAllocator final : Allocator {
  double allocate(const Pass& pass) override {
    if (!pass.replay) {
      for (const int item : pass.state.members(pass.state.label(pass.anchors[0]))) {
        if (!pass.is_anchor(item)) pass.blocks[pass.context.rng.below(2)].push_back(item);
      }
      pass.recompute_statistics();
    }
    return -(pass.pool.size() - 2) * std::numbers::ln2;
  }
};

struct RandomSplit final : PairMove {
  explicit RandomSplit(const Settings& settings)
      : PairMove(settings, std::make_unique<CoinAllocator>()) {}
};

const bool has_random_split = Registry<Move>::add<RandomSplit>("random");

}  // namespace
}  // namespace noparama
