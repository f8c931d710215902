#include "samplers/gibbs_scan.hpp"

namespace noparama {

void GibbsScan::apply(State& state, Context& context) {
  scan(state, state.items(), context, [&] {
    int moved = 0;
    for (int item = 0; item < state.items();) {
      context.workers.poll();
      const auto [staying, next_leaves] = look_ahead(state, item, options_, context.rng);
      item += staying;
      const bool visits = staying == 0 || next_leaves;
      const bool left = visits && visit(state, item++, next_leaves, context.rng);
      moved += left;
      restlessness_ += (left - (staying + visits) * restlessness_) / 256;
    }
    return moved;
  });
}

void GibbsScan::reseat(State& state, Items items, Context& context) {
  scan(state, static_cast<int>(items.size()), context, [&] {
    return std::ranges::count_if(items, [&](int item) {
      context.workers.poll();
      return visit(state, item, false, context.rng);
    });
  });
}

template <class Visits>
void GibbsScan::scan(State& state, int items, Context& context, Visits visits) {
  begin(state, context);
  fresh_.resize(fresh_count_);
  for (int& cluster : fresh_) cluster = state.open();
  list_options(state);
  context.count("gibbs", items, visits());
  for (const int cluster : fresh_) state.close_if_empty(cluster);
}

bool GibbsScan::visit(State& state, int item, bool must_leave, Rng& rng) {
  const int own = state.label(item), occupied = state.cluster_count();
  const bool singleton = own != kNoCluster && state.size(own) == 1;
  const double fresh_weight = fresh_weights_[singleton], discount = state.prior().discount();
  const int count = static_cast<int>(options_.size()) - (singleton && keeps_singleton_);

  choice_.reset(count);
  double* const factors = choice_.factors();
  for (int j = 0; j < occupied; ++j) factors[j] = state.size(options_[j]) - discount;
  std::fill(factors + occupied, factors + count, fresh_weight);
  if (own != kNoCluster) {
    double& factor = factors[state.rank(own)];
    factor = singleton ? keeps_singleton_ * fresh_weight : must_leave ? 0 : factor - 1;
  }
  score(state, item, Clusters(options_).first(count), choice_.scores(), rng);
  choice_.weigh();
  const int option = choice_.draw(rng.uniform()), chosen = options_[option];
  if (chosen == own) return false;

  const bool birth = option >= occupied;
  if (own != kNoCluster) state.retract(item);
  state.assign(chosen, item);
  if (birth) {
    on_birth(state, chosen, rng);
    fresh_[option - occupied] = state.open();
  }
  if (birth || singleton) list_options(state);
  return !(birth && singleton);
}

void GibbsScan::list_options(State& state) {
  options_.assign(state.clusters().begin(), state.clusters().end());
  options_.insert(options_.end(), fresh_.begin(), fresh_.end());
  for (const int singleton : {0, 1}) {
    const int others = std::max(0, state.cluster_count() - singleton);
    fresh_weights_[singleton] = state.prior().new_weight(others) / fresh_count_;
  }
}

}  // namespace noparama
