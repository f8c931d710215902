// SAMS that picks clusters rather than rows, so that on large data a small cluster gets its share
// of proposals and a cluster cut in two finds its other half. Collapsed; split_merge.hpp's ratio.
//
// With chance kSplitShare, split a cluster S, picked in proportion to attention(S) = min(|S|, cap),
// at a uniform pair of its members; otherwise pick A likewise, then B with chance(B | A), and merge
// them at a uniform member of each. So a split's selection is
//
//   [(1 − kSplitShare) chance(A) chance(B | A) / (|A| |B|)]
//     / [kSplitShare chance(S) / (|S| (|S| − 1))].
#include "samplers/blocks.hpp"
#include "samplers/sequential_allocator.hpp"

namespace noparama {
namespace {

// A needed split takes more tries than a needed merge.
constexpr double kSplitShare = 0.75;

class DirectedSams final : public Move {
 public:
  explicit DirectedSams(const Settings& settings)
      : cap_(settings.integer("cap")),
        step_(settings, "sams", std::make_unique<Selecting>(settings, *this)) {}

  void apply(State& state, Context& context) override {
    Rng& rng = context.rng;
    state.list_members(context.workers);
    list_blocks(state, blocks_);
    double rest = rng.uniform() * total_attention();
    int a = 0;
    while (a + 1 < std::ssize(blocks_) && (rest -= attention(blocks_[a].size)) > 0) ++a;
    const Block first = blocks_[a];

    if (rng.uniform() < kSplitShare) {
      if (first.size < 2) return;
      const int pair[] = {state.shuffle_member(first.cluster, 0, rng),
                          state.shuffle_member(first.cluster, 1, rng)};
      blocks_.erase(blocks_.begin() + a);
      step_.split_or_merge(state, context, pair);
    } else if (blocks_.size() > 1) {
      weigh_partners(state, a);
      const int b = partners_.draw(rng.uniform());
      const int pair[] = {state.shuffle_member(first.cluster, 0, rng),
                          state.shuffle_member(blocks_[b].cluster, 0, rng)};
      step_.split_or_merge(state, context, pair, log_selection(a, b));
    }
  }

 private:
  // A split's selection is known only after its pass, so it goes into q.
  struct Selecting final : Allocator {
    Selecting(const Settings& settings, DirectedSams& move) : sequential(settings), move(move) {}

    double allocate(const Pass& pass) override {
      const double log_q = sequential.allocate(pass);
      if (pass.replay || std::isnan(log_q)) return log_q;
      const int a = static_cast<int>(move.blocks_.size());
      for (const int h : {0, 1}) {
        move.blocks_.push_back({pass.clusters[h], static_cast<int>(pass.blocks[h].size())});
      }
      move.weigh_partners(pass.state, a);
      return log_q - move.log_selection(a, a + 1);
    }
    double log_q_limit(int items) const override { return sequential.log_q_limit(items); }

    SequentialAllocator sequential;
    DirectedSams& move;
  };

  double attention(int size) const { return std::min(size, cap_); }

  double total_attention() const {
    double total = 0;
    for (const Block& block : blocks_) total += attention(block.size);
    return total;
  }

  // Odds per row, since whole odds would rule out every partner but one.
  void weigh_partners(State& state, int a) {
    partners_.reset(static_cast<int>(blocks_.size()));
    for (int b = 0; b < std::ssize(blocks_); ++b) {
      partners_.factors()[b] = b == a ? 0 : attention(blocks_[b].size);
      if (b == a) continue;
      const double odds = log_merge_odds(state, blocks_[a], blocks_[b]);
      partners_.scores()[b] = std::min(2.0, 3 * odds / std::min(blocks_[a].size, blocks_[b].size));
    }
    partners_.weigh();
  }

  // blocks_ is the split state, with the partners of `a` weighed.
  double log_selection(int a, int b) const {
    const int first = blocks_[a].size, second = blocks_[b].size, whole = first + second;
    const double split = total_attention();
    const double merged = split - attention(first) - attention(second) + attention(whole);
    return partners_.log_probability(b) + std::log(1 / kSplitShare - 1) +
           std::log(attention(first) / split / first / second * whole * (whole - 1) * merged /
                    attention(whole));
  }

  const int cap_;
  SplitMerge step_;
  std::vector<Block> blocks_;
  Choice partners_;
};

const bool has_directed_sams = Registry<Move>::add<DirectedSams>("directed_sams");

}  // namespace
}  // namespace noparama
