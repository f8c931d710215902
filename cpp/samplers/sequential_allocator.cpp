#include "samplers/sequential_allocator.hpp"

#include "kernels/tile.hpp"
#include "samplers/blocks.hpp"

namespace noparama {
namespace {

constexpr double kSurvival = 0.125;
constexpr int kCheckGrowth = 4;
// In nats. It is part of the proposal, and keeps the product of a tile's totals finite.
constexpr double kMostOdds = 20;

}  // namespace

double SequentialAllocator::allocate(const Pass& pass) {
  const int items = pass.pool.size();
  std::int64_t check = screen_;
  int checks = pass.collapsed && pass.anchors.size() == 2 ? checks_from(check, items) : 0;
  double log_q = 0, log_survival = 0;
  for (int position = 0, placed = 0; position < items;) {
    pass.context.workers.poll();
    // Larger batches would learn too slowly for q to let like clusters merge.
    const int length = placed < singly_ ? 1 : std::max(placed / 4, least_batch_);
    batch_.clear();
    while (position < items && std::ssize(batch_) < length) {
      if (const int item = pass.pool[position++]; !pass.is_anchor(item)) batch_.push_back(item);
    }
    if (batch_.empty()) break;
    log_q += placed < singly_ ? place_one(pass, batch_[0]) : place_batch(pass);
    placed += static_cast<int>(batch_.size());

    if (checks > 0 && placed >= check) {
      const bool favours_split = log_evidence(pass, log_q) > 0;
      if (favours_split == pass.replay && pass.context.rng.uniform() > kSurvival) return NAN;
      log_survival += favours_split ? -std::log(kSurvival) : std::log(kSurvival);
      check *= kCheckGrowth;
      --checks;
    }
    if (log_q + log_survival - checks * std::log(kSurvival) < pass.floor) return -kInfinity;
  }
  return log_q + log_survival;
}

double SequentialAllocator::log_q_limit(int items) const {
  return -checks_from(screen_, items) * std::log(kSurvival);
}

// A check pays only if most of the pass is still to come.
int SequentialAllocator::checks_from(std::int64_t check, int items) const {
  int checks = 0;
  for (; check > 0 && check * kCheckGrowth <= items; check *= kCheckGrowth) ++checks;
  return checks;
}

double SequentialAllocator::place_one(const Pass& pass, int item) {
  ClusterTable& table = pass.state.table();
  choice_.reset(static_cast<int>(pass.blocks.size()));
  for (std::size_t h = 0; h < pass.blocks.size(); ++h) {
    choice_.factors()[h] = pass.state.prior().join_weight(static_cast<int>(pass.blocks[h].size()));
  }
  if (pass.collapsed) {
    table.add_log_predictive(item, pass.clusters, kNoCluster, choice_.scores());
  } else {
    table.add_log_likelihood(item, pass.clusters, choice_.scores());
  }
  choice_.weigh();
  const int h = pass.replay ? pass.current_block(item) : choice_.draw(pass.context.rng.uniform());
  pass.blocks[h].push_back(item);
  if (pass.collapsed) table.update(pass.clusters[h], {&item, 1});
  return choice_.log_probability(h);
}

double SequentialAllocator::place_batch(const Pass& pass) {
  ClusterTable& table = pass.state.table();
  const int count = static_cast<int>(pass.blocks.size());
  int sizes[kMostBlocks];
  double log_weights[kMostBlocks], log_q = 0;
  for (int h = 0; h < count; ++h) {
    sizes[h] = static_cast<int>(pass.blocks[h].size());
    log_weights[h] = std::log(pass.state.prior().join_weight(sizes[h]));
    if (pass.collapsed) table.estimate(pass.clusters[h], pass.clusters[h]);
  }
  for_each_tile(batch_, [&](Items items) {
    Lanes scores[kMostBlocks], cumulative[kMostBlocks];
    for (int h = 0; h < count; ++h) scores[h].setConstant(log_weights[h]);
    table.add_scores(items, pass.clusters, scores[0].data());
    // Scores become log odds against block 0, which spares its exponential.
    for (std::size_t lane = 0; lane < items.size(); lane += kPacket) {
      const auto part = [&](Lanes& lanes) { return lanes.segment<kPacket>(lane); };
      part(cumulative[0]).setOnes();
      for (int h = 1; h < count; ++h) {
        part(scores[h]) = (part(scores[h]) - part(scores[0])).max(-kMostOdds).min(kMostOdds);
        part(cumulative[h]) = part(cumulative[h - 1]) + part(scores[h]).exp();
      }
      part(scores[0]).setZero();
    }
    const Lanes& total = cumulative[count - 1];

    double totals = 1;
    for (std::size_t lane = 0; lane < items.size(); ++lane) {
      int h = 0;
      if (pass.replay) {
        h = pass.current_block(items[lane]);
      } else {
        const double target = pass.context.rng.uniform() * total[lane];
        for (int g = 0; g + 1 < count; ++g) h += cumulative[g][lane] < target;
      }
      pass.blocks[h].push_back(items[lane]);
      log_q += scores[h][lane];
      totals *= total[lane];
    }
    log_q -= std::log(totals);
  });
  for (int h = 0; pass.collapsed && h < count; ++h) {
    table.update(pass.clusters[h], Items(pass.blocks[h]).subspan(sizes[h]));
  }
  return log_q;
}

// The log acceptance ratio that the split would have if the items so far were all, without the
// prior's cost of a cluster.
double SequentialAllocator::log_evidence(const Pass& pass, double log_q) const {
  const auto block = [&](int h) {
    return Block{pass.clusters[h], static_cast<int>(pass.blocks[h].size())};
  };
  return -log_merge_odds(pass.state, block(0), block(1)) - log_q;
}

}  // namespace noparama
