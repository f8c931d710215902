// Smart-Dumb/Dumb-Smart, derived from Wang and Russell's (2015) idea of pairing each informed move
// with a blind reverse. It uses split_merge.hpp's ratio. With S = A ∪ B, and K clusters once they
// are merged, a split's selection is
//
//   smart split, dumb merge:  |S| (|S| − 1) / [K (K + 1) |A| |B| chance(S)]
//   dumb split, smart merge:  K (2^(|S| − 1) − 1) [chance(B | A) + chance(A | B)] / (K + 1)
//
// chance(S) ∝ marginal(S)^(−1 / |S|) over clusters of two or more; chance(B | A) is proportional
// to the posterior odds of merging A with B.
#include "samplers/blocks.hpp"
#include "samplers/sequential_allocator.hpp"

namespace noparama {
namespace {

// |A| |B| is known only after the pass, so it goes into q.
struct SmartAllocator final : Allocator {
  explicit SmartAllocator(const Settings& settings) : sequential(settings) {}

  double allocate(const Pass& pass) override {
    Pass whole = pass;
    whole.floor -= log_q_limit(pass.pool.size());
    const double log_q = sequential.allocate(whole);
    return log_q + std::log(double(pass.blocks[0].size()) * double(pass.blocks[1].size()));
  }
  double log_q_limit(int items) const override { return 2 * std::log(items); }

  SequentialAllocator sequential;
};

// Hands over blocks that are already drawn; their chance is in the selection.
struct GivenAllocator final : Allocator {
  explicit GivenAllocator(const std::vector<int>* sides) : sides(sides) {}

  double allocate(const Pass& pass) override {
    if (pass.replay) return 0;
    for (const int h : {0, 1}) pass.blocks[h] = sides[h];
    pass.recompute_statistics();
    return 0;
  }

  const std::vector<int>* sides;
};

class SmartDumb final : public Move {
 public:
  explicit SmartDumb(const Settings& settings)
      : smart_(settings, "smart_dumb", std::make_unique<SmartAllocator>(settings)),
        dumb_(settings, "dumb_smart", std::make_unique<GivenAllocator>(sides_)) {}

  void apply(State& state, Context& context) override {
    list_blocks(state, blocks_);
    const int kind = context.rng.below(4);
    if (kind == 0 && state.cluster_count() < state.items()) smart_split(state, context);
    if (kind == 1 && state.cluster_count() > 1) dumb_merge(state, context);
    if (kind == 2) dumb_split(state, context);
    if (kind == 3 && state.cluster_count() > 1) smart_merge(state, context);
  }

 private:
  void smart_split(State& state, Context& context) {
    weigh_splits(state);
    const int s = choice_.draw(context.rng.uniform());
    const int pair[] = {state.shuffle_member(blocks_[s].cluster, 0, context.rng),
                        state.shuffle_member(blocks_[s].cluster, 1, context.rng)};
    smart_.split_or_merge(state, context, pair, log_smart_selection(s));
  }

  void dumb_merge(State& state, Context& context) {
    const Block a = take(context.rng.below(blocks_.size()));
    const Block b = take(context.rng.below(blocks_.size()));
    blocks_.push_back(join(state, a, b));
    weigh_splits(state);
    state.close_if_empty(blocks_.back().cluster);
    const int pair[] = {state.shuffle_member(a.cluster, 0, context.rng),
                        state.shuffle_member(b.cluster, 0, context.rng)};
    smart_.split_or_merge(state, context, pair,
                          log_smart_selection(static_cast<int>(blocks_.size()) - 1));
  }

  void dumb_split(State& state, Context& context) {
    const Block whole = take(context.rng.below(blocks_.size()));
    if (whole.size < 2) return;
    do {
      for (auto& side : sides_) side.clear();
      for (const int item : state.members(whole.cluster)) {
        sides_[context.rng.below(2)].push_back(item);
      }
    } while (sides_[0].empty() || sides_[1].empty());
    const int a = static_cast<int>(blocks_.size()), b = a + 1;
    for (const auto& side : sides_) {
      blocks_.push_back({state.open(), static_cast<int>(side.size())});
      state.table().update(blocks_.back().cluster, side);
    }
    const double log_selection = log_dumb_selection(state, a, b);
    for (const int h : {a, b}) state.close_if_empty(blocks_[h].cluster);
    const int pair[] = {sides_[0][0], sides_[1][0]};
    dumb_.split_or_merge(state, context, pair, log_selection);
  }

  void smart_merge(State& state, Context& context) {
    const int a = context.rng.below(blocks_.size());
    weigh_merges(state, a);
    const int b = choice_.draw(context.rng.uniform());
    const int pair[] = {state.members(blocks_[a].cluster)[0], state.members(blocks_[b].cluster)[0]};
    dumb_.split_or_merge(state, context, pair, log_dumb_selection(state, a, b));
  }

  // blocks_ is the merged state, already weighed.
  double log_smart_selection(int s) const {
    const double size = blocks_[s].size, k = static_cast<double>(blocks_.size());
    return std::log(size * (size - 1) / (k * (k + 1))) - choice_.log_probability(s);
  }

  // blocks_ is the split state.
  double log_dumb_selection(State& state, int a, int b) {
    weigh_merges(state, a);
    const double forward = choice_.log_probability(b);
    weigh_merges(state, b);
    const double k = static_cast<double>(blocks_.size()) - 1;
    const double coins = blocks_[a].size + blocks_[b].size - 1;
    return log_add(forward, choice_.log_probability(a)) + std::log(k / (k + 1)) +
           coins * std::numbers::ln2 + std::log1p(-std::exp2(-coins));
  }

  void weigh_splits(State& state) {
    choice_.reset(static_cast<int>(blocks_.size()));
    for (std::size_t s = 0; s < blocks_.size(); ++s) {
      choice_.factors()[s] = blocks_[s].size > 1;
      choice_.scores()[s] = -state.table().log_marginal(blocks_[s].cluster) / blocks_[s].size;
    }
    choice_.weigh();
  }

  void weigh_merges(State& state, int a) {
    choice_.reset(static_cast<int>(blocks_.size()));
    for (int b = 0; b < std::ssize(blocks_); ++b) {
      choice_.factors()[b] = b != a;
      if (b != a) choice_.scores()[b] = log_merge_odds(state, blocks_[a], blocks_[b]);
    }
    choice_.weigh();
  }

  Block take(int index) {
    const Block block = blocks_[index];
    blocks_.erase(blocks_.begin() + index);
    return block;
  }

  std::vector<int> sides_[2];
  SplitMerge smart_, dumb_;
  std::vector<Block> blocks_;
  Choice choice_;
};

const bool has_smart_dumb = Registry<Move>::add<SmartDumb>("smart_dumb");

}  // namespace
}  // namespace noparama
