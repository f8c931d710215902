#include "samplers/split_merge.hpp"

#include "samplers/neighbours.hpp"

namespace noparama {

void Pool::reset(State& state, Clusters clusters, Rng rng) {
  state_ = &state;
  clusters_ = clusters;
  rng_ = rng;
  taken_ = {};
  order_.clear();
  size_ = 0;
  for (const int cluster : clusters) size_ += state.size(cluster);
}

void Pool::extend() {
  int h = 0;
  if (clusters_.size() > 1) {
    int rest = rng_.below(size_ - order_.size());
    while ((rest -= state_->size(clusters_[h]) - taken_[h]) >= 0) ++h;
  }
  order_.push_back(state_->shuffle_member(clusters_[h], taken_[h]++, rng_));
}

void Pass::recompute_statistics() const {
  for (std::size_t h = 0; collapsed && h < clusters.size(); ++h) {
    state.table().clear(clusters[h]);
    state.table().update(clusters[h], blocks[h]);
  }
}

SplitMerge::SplitMerge(const Settings& settings, std::string name,
                       std::unique_ptr<Allocator> allocator)
    : collapsed_(settings.number("collapsed") != 0),
      levels_(static_cast<int>(settings.number_or("levels", 0))),
      allocator_(std::move(allocator)),
      types_{{name + "_merge", name + "_split"}, {name + "_3_to_2", name + "_2_to_3"}} {}

std::array<int, kMostBlocks> SplitMerge::draw_anchors(const State& state, int count,
                                                      Rng& rng) const {
  std::array<int, kMostBlocks> anchors{rng.below(state.items())};
  for (int h = 1; h < count; ++h) {
    anchors[h] = draw_partner(state.data(), Items(anchors).first(h), levels_, rng);
  }
  return anchors;
}

void SplitMerge::split_or_merge(State& state, Context& context, Items pair,
                                double log_split_selection) {
  if (state.label(pair[0]) == state.label(pair[1])) {
    attempt(state, context, pair.first(1), pair, log_split_selection);
  } else {
    attempt(state, context, pair, pair.first(1), -log_split_selection);
  }
}

void SplitMerge::attempt(State& state, Context& context, Items before, Items after,
                         double log_selection) {
  if (collapsed_) {
    state.forget_parameters();
  } else {
    state.require_parameters(context);
  }
  std::array<int, kMostBlocks> old_ids;
  for (std::size_t h = 0; h < before.size(); ++h) old_ids[h] = state.label(before[h]);
  const Clusters old = Clusters(old_ids).first(before.size());
  pool_.reset(state, old, context.rng.fork());
  before_.anchors = before;
  after_.anchors = after;

  open(state, after_, old);
  const bool accepted = decide(state, context, old, log_selection);
  if (accepted) {
    state.regroup(old, after_.clusters(), after_.blocks);
  } else {
    for (const int cluster : after_.clusters()) state.close_if_empty(cluster);
  }
  const bool split = after.size() > before.size();
  context.count(types_[before.size() + after.size() > 3][split], 1, accepted);
}

bool SplitMerge::decide(State& state, Context& context, Clusters old, double log_selection) {
  ClusterTable& table = state.table();
  const bool split = after_.anchors.size() > old.size();
  const double log_new_weight = std::log(state.prior().new_weight(state.cluster_count() - !split));
  // R over the uniform: the move is accepted if this ends above 0.
  double margin =
      log_selection + (split ? log_new_weight : -log_new_weight) - std::log(context.rng.uniform());
  if (!collapsed_) {
    const Seed seed{(split ? after_ : before_).anchors.back(), pool_[0]};
    const int extra = split ? after_.clusters().back() : old.back();
    if (split) table.propose_safely(extra, seed, context.rng);
    margin += (split ? 1 : -1) * table.log_importance_weight(extra, seed);
  }

  const auto list_union = [&] {
    after_.blocks[0].clear();
    for (const int cluster : old) {
      const Items members = state.members(cluster);
      after_.blocks[0].insert(after_.blocks[0].end(), members.begin(), members.end());
    }
  };
  const bool to_one = after_.anchors.size() == 1;
  if (to_one) {
    // Collapsed, this much needs only statistics.
    if (collapsed_) {
      for (const int cluster : old) table.merge(after_.ids[0], cluster);
    } else {
      list_union();
    }
    margin += log_weight(state, after_.ids[0], pool_.size(), after_.blocks[0]);
  } else {
    const double log_q = allocate(state, context, after_, false, -kInfinity);
    if (std::isnan(log_q)) return false;
    margin -= log_q;
    for (std::size_t h = 0; h < after_.anchors.size(); ++h) {
      const auto& block = after_.blocks[h];
      margin += log_weight(state, after_.ids[h], static_cast<int>(block.size()), block);
    }
  }
  for (const int cluster : old) {
    const Items members = collapsed_ ? Items() : state.members(cluster);
    margin -= log_weight(state, cluster, state.size(cluster), members);
  }

  // The old state's q is bounded, so most merges are refused without a replay.
  if (old.size() > 1 && margin + allocator_->log_q_limit(pool_.size()) > 0) {
    open(state, before_, old);
    margin += allocate(state, context, before_, true, -margin);
    for (const int cluster : before_.clusters()) state.close_if_empty(cluster);
  }
  if (!(margin > 0)) return false;
  if (to_one && collapsed_) list_union();
  return true;
}

void SplitMerge::open(State& state, Division& division, Clusters old) const {
  for (std::size_t h = 0; h < division.anchors.size(); ++h) {
    division.ids[h] = state.open();
    if (!collapsed_ && h < old.size()) state.table().copy_parameters(division.ids[h], old[h]);
  }
}

double SplitMerge::allocate(State& state, Context& context, Division& division, bool replay,
                            double floor) {
  const auto blocks = std::span(division.blocks).first(division.anchors.size());
  for (std::size_t h = 0; h < blocks.size(); ++h) blocks[h].assign(1, division.anchors[h]);
  const Pass pass{state,      context, pool_, division.anchors, division.clusters(), blocks,
                  collapsed_, replay,  floor};
  pass.recompute_statistics();
  return allocator_->allocate(pass);
}

double SplitMerge::log_weight(State& state, int cluster, int size, Items items) const {
  return state.prior().log_block(size) + (collapsed_
                                              ? state.table().log_marginal(cluster)
                                              : state.table().log_likelihood(cluster, items));
}

}  // namespace noparama
