// Jain and Neal's (2004) restricted Gibbs split-merge: split_merge.hpp's ratio, with a random pair
// of anchors and selection 1. From a random split, `scans` Gibbs scans between the two blocks reach
// a launch state; q is the chance that one more gives the proposed, or the current, blocks.
#include "kernels/categorical.hpp"
#include "samplers/split_merge.hpp"

namespace noparama {
namespace {

class RestrictedGibbs final : public Allocator {
 public:
  explicit RestrictedGibbs(int scans) : scans_(scans) {}

  double allocate(const Pass& pass) override {
    seats_.clear();
    for (int position = 0; position < pass.pool.size(); ++position) {
      const int item = pass.pool[position];
      if (!pass.is_anchor(item)) seats_.push_back({item, pass.context.rng.below(2)});
    }
    write_blocks(pass);
    for (int launch = 0; launch < scans_; ++launch) scan(pass, false);
    const double log_q = scan(pass, pass.replay);
    write_blocks(pass);
    return log_q;
  }

 private:
  struct Seat {
    int item, block;
  };

  double scan(const Pass& pass, bool forced) {
    ClusterTable& table = pass.state.table();
    double log_q = 0;
    for (auto& [item, block] : seats_) {
      pass.context.workers.poll();
      choice_.reset(2);
      for (const int h : {0, 1}) {
        choice_.factors()[h] = pass.state.prior().join_weight(sizes_[h] - (h == block));
      }
      if (pass.collapsed) {
        table.add_log_predictive(item, pass.clusters, pass.clusters[block], choice_.scores());
      } else {
        table.add_log_likelihood(item, pass.clusters, choice_.scores());
      }
      choice_.weigh();
      const int to = forced ? pass.current_block(item) : choice_.draw(pass.context.rng.uniform());
      log_q += choice_.log_probability(to);
      if (to == block) continue;
      block = to;
      ++sizes_[to];
      --sizes_[1 - to];
      if (!pass.collapsed) continue;
      table.update(pass.clusters[to], {&item, 1});
      if (!table.downdate(pass.clusters[1 - to], {&item, 1})) write_blocks(pass);
    }
    return log_q;
  }

  void write_blocks(const Pass& pass) {
    for (auto& block : pass.blocks) block.resize(1);
    for (const auto& [item, block] : seats_) pass.blocks[block].push_back(item);
    for (const int h : {0, 1}) sizes_[h] = static_cast<int>(pass.blocks[h].size());
    pass.recompute_statistics();
  }

  const int scans_;
  std::vector<Seat> seats_;
  int sizes_[2] = {};
  Choice choice_;
};

struct JainNeal final : PairMove {
  explicit JainNeal(const Settings& settings)
      : PairMove(settings, std::make_unique<RestrictedGibbs>(settings.integer("scans"))) {}
};

const bool has_jain_neal = Registry<Move>::add<JainNeal>("jain_neal");

}  // namespace
}  // namespace noparama
