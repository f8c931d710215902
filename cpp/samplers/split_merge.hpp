// The Metropolis-Hastings step that all split-merge moves share. A move names the anchors of the
// clusters to replace and of those to build; an Allocator divides the rest of their items.
//
// With W = Π weight(block) / q, where q is the chance that the allocator gives those blocks,
// R = selection × W(new) / W(old). A block's weight is its factor in the partition prior times its
// marginal likelihood (collapsed) or its likelihood. Uncollapsed, surviving anchors keep their
// parameters, a split draws the last anchor's from a birth density g and gains base / g, and a
// merge loses that factor for the parameters it discards.
#pragma once

#include <array>

#include "core/state.hpp"

namespace noparama {

inline constexpr int kMostBlocks = 3;

// The items of some clusters in uniformly random order, shuffled only as far as they are read.
class Pool {
 public:
  void reset(State& state, Clusters clusters, Rng rng);
  int size() const { return size_; }
  int operator[](int position) {
    while (std::ssize(order_) <= position) extend();
    return order_[position];
  }

 private:
  void extend();

  State* state_ = nullptr;
  Clusters clusters_;
  Rng rng_{0};
  std::array<int, kMostBlocks> taken_{};
  std::vector<int> order_;
  int size_ = 0;
};

// One division of the pool: sampled, or replayed with every choice forced to the current state.
struct Pass {
  State& state;
  Context& context;
  Pool& pool;
  Items anchors;
  // Scratch clusters, one to an anchor. Each starts with its anchor, and a sampled collapsed pass
  // must leave it with the statistics of its whole block.
  Clusters clusters;
  std::span<std::vector<int>> blocks;
  bool collapsed, replay;
  // A replay may stop, returning −∞, once log q is sure to end below this.
  double floor;

  bool is_anchor(int item) const { return std::ranges::find(anchors, item) != anchors.end(); }
  int current_block(int item) const {
    int h = 0;
    while (state.label(anchors[h]) != state.label(item)) ++h;
    return h;
  }
  void recompute_statistics() const;
};

class Allocator {
 public:
  virtual ~Allocator() = default;
  // Fills the blocks and returns log q. NaN gives the proposal up.
  virtual double allocate(const Pass& pass) = 0;
  virtual double log_q_limit(int /*items*/) const { return 0; }
};

class SplitMerge {
 public:
  SplitMerge(const Settings& settings, std::string name, std::unique_ptr<Allocator> allocator);

  // One anchor list is the other without its last entry.
  void attempt(State& state, Context& context, Items before, Items after, double log_selection);
  // Splits the anchors' cluster if they share one, and else merges their two.
  void split_or_merge(State& state, Context& context, Items pair, double log_split_selection = 0);
  // `count` distinct items, by a law that ignores the state.
  std::array<int, kMostBlocks> draw_anchors(const State& state, int count, Rng& rng) const;

 private:
  struct Division {
    Items anchors;
    std::array<int, kMostBlocks> ids{};
    std::array<std::vector<int>, kMostBlocks> blocks;

    Clusters clusters() const { return Clusters(ids).first(anchors.size()); }
  };

  bool decide(State& state, Context& context, Clusters old, double log_selection);
  void open(State& state, Division& division, Clusters old) const;
  double allocate(State& state, Context& context, Division& division, bool replay, double floor);
  double log_weight(State& state, int cluster, int size, Items items) const;

  const bool collapsed_;
  const int levels_;
  const std::unique_ptr<Allocator> allocator_;
  // By the number of clusters in the smaller state, and whether the move splits.
  std::string types_[2][2];
  Pool pool_;
  Division before_, after_;
};

// The moves whose proposal is split_or_merge() on a random pair.
class PairMove : public Move {
 public:
  PairMove(const Settings& settings, std::unique_ptr<Allocator> allocator)
      : step_(settings, settings.name, std::move(allocator)) {}

  void apply(State& state, Context& context) override {
    if (state.items() < 2) return;
    const auto anchors = step_.draw_anchors(state, 2, context.rng);
    step_.split_or_merge(state, context, Items(anchors).first(2));
  }

 private:
  SplitMerge step_;
};

}  // namespace noparama
