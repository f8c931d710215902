#include "core/state.hpp"

#include "core/imputer.hpp"
#include "kernels/gappy_tile.hpp"

namespace noparama {
namespace {

Settings with_items(Settings prior, int items) {
  prior.values["items"] = {static_cast<double>(items)};
  return prior;
}

// Tells a family, and its parts, that it serves a chain and not new rows.
Settings for_fitting(Settings family) {
  family.values["fitting"] = {1};
  for (Settings& part : family.parts) part = for_fitting(part);
  return family;
}

}  // namespace

State::State(const Problem& problem, std::span<const double> hyperparameters)
    : data_(problem.data),
      membership_(data_.rows),
      table_(Registry<ClusterTable>::make(for_fitting(problem.family))),
      prior_(Registry<PartitionPrior>::make(with_items(problem.prior, data_.rows))) {
  table_->bind(data_);
  imputer_ = Imputer::make(*this, for_fitting(problem.family));
  if (hyperparameters.empty()) return;
  if (hyperparameters.size() != this->hyperparameters().size()) {
    throw std::invalid_argument("the hyperparameters do not fit the model");
  }
  prior_->alpha.value = hyperparameters[0];
  table_->set_hyperparameters(hyperparameters.data() + 1);
}

State::State(const Problem& problem, const Snapshot& snapshot, Context& context)
    : State(problem, snapshot.hyperparameters) {
  if (std::ssize(snapshot.labels) != items() || items() == 0) {
    throw std::invalid_argument("there must be one label for each row");
  }
  const auto [least, most] = std::ranges::minmax(snapshot.labels);
  if (least < 0 || most >= items()) throw std::invalid_argument("a label is out of range");
  while (id_limit() <= most) open();
  membership_.assign_all(snapshot.labels);
  list_members(context.workers);
  if (id_limit() > prior_->capacity()) {
    throw std::invalid_argument("the start has more clusters than the prior allows");
  }
  for (int cluster = 0; cluster < id_limit(); ++cluster) {
    if (members(cluster).empty()) throw std::invalid_argument("a label is unused");
    settle(cluster);
  }

  const bool has_stored = stores_parameters() && !snapshot.parameters.empty();
  if (has_stored) {
    const std::size_t width = table_->parameter_size();
    if (snapshot.parameters.size() != width * occupied_.size()) {
      throw std::invalid_argument("the parameters do not fit the labels");
    }
    for (const int k : occupied_) table_->unpack(k, &snapshot.parameters[width * k]);
    if (imputer_) imputer_->start_from_parameters(labels(), context.rng);
  } else if (imputer_) {
    imputer_->start_from_averages();
  }
  context.workers.run(id_limit(), items() > kSpreadItems, [&](int k) { recompute(k); });

  if (table_->conjugate()) {
    forget_parameters();
  } else if (!has_stored) {
    for (const int k : occupied_) {
      table_->propose(k, {members(k).front(), members(k).back()}, context.rng);
    }
    update_parameters(context);
  }
}

State::~State() = default;

int State::shuffle_member(int cluster, int position, Rng& rng) {
  const Items list = members(cluster);
  membership_.swap_members(cluster, position, position + rng.below(list.size() - position));
  return list[position];
}

bool State::is_imputed(int item) const {
  return imputer_ && std::any_of(data_.row(item), data_.row(item) + data_.columns, is_gap);
}

int State::open() {
  const int cluster = membership_.add_cluster();
  if (cluster == id_limit()) {
    rank_.push_back(kNoCluster);
    table_->reserve(id_limit());
  }
  table_->clear(cluster);
  return cluster;
}

void State::close_if_empty(int cluster) {
  if (size(cluster) == 0) membership_.remove_cluster(cluster);
}

void State::assign(int cluster, int item) {
  membership_.assign(cluster, item);
  table_->update(cluster, {&item, 1});
  settle(cluster);
}

void State::retract(int item) {
  const int cluster = label(item);
  membership_.retract(item);
  if (size(cluster) > 0 && !table_->downdate(cluster, {&item, 1})) recompute(cluster);
  settle(cluster);
}

int State::relocate(std::span<const Traffic> traffic, Workers& workers) {
  if (imputer_ && !imputer_->started()) imputer_->start_from_arrivals(traffic);
  const int moved = membership_.exchange(traffic, workers);
  enum Outcome : char { untouched, updated, inaccurate };
  auto& outcomes = scratch<std::vector<Outcome>>();
  auto& touched = scratch<std::vector<int>, Outcome>();
  outcomes.assign(id_limit(), untouched);
  touched.clear();
  for (const Traffic& part : traffic) {
    for (const int k : part.touched()) outcomes[k] = updated;
  }
  for (int k = 0; k < id_limit(); ++k) {
    if (outcomes[k] == updated) touched.push_back(k);
  }

  workers.run(static_cast<int>(touched.size()), moved > kSpreadItems, [&](int task) {
    const int k = touched[task];
    const auto all = [&](Items (Traffic::*list)(int) const) -> Items {
      if (traffic.size() == 1) return (traffic[0].*list)(k);
      auto& joined = scratch<std::vector<int>, Traffic>();
      joined.clear();
      for (const Traffic& part : traffic) {
        const Items items = (part.*list)(k);
        joined.insert(joined.end(), items.begin(), items.end());
      }
      return joined;
    };
    table_->update(k, all(&Traffic::arrivals));
    if (!table_->downdate(k, all(&Traffic::departures))) outcomes[k] = inaccurate;
  });
  for (const int k : touched) {
    if (outcomes[k] == inaccurate && size(k) > 0) recompute(k);
    settle(k);
  }
  return moved;
}

void State::regroup(Clusters before, Clusters after, std::span<const std::vector<int>> blocks) {
  for (std::size_t h = 0; h < after.size(); ++h) membership_.reassign(after[h], blocks[h]);
  for (const int cluster : before) settle(cluster);
  for (const int cluster : after) {
    recompute(cluster);
    settle(cluster);
  }
}

void State::require_parameters(Context& context) {
  if (!has_parameters_) update_parameters(context);
  has_parameters_ = true;
}

void State::pack_parameters(Context& context, std::vector<double>& out) {
  if (!has_parameters_) update_parameters(context);
  const std::size_t width = table_->parameter_size();
  for (const int cluster : occupied_) {
    out.resize(out.size() + width);
    table_->pack(cluster, &out[out.size() - width]);
  }
}

void State::update_given_partition(Context& context) {
  forget_parameters();
  if (!table_->conjugate()) update_parameters(context);
  if (table_->learns()) {
    require_parameters(context);
    table_->update_hyperparameters(occupied_, context.rng);
  }
  if (imputer_) imputer_->redraw(context);
  prior_->update(cluster_count(), context.rng);
}

double State::log_joint() {
  double sum =
      prior_->log_count(cluster_count()) + prior_->alpha.log_prior() + table_->log_hyperprior();
  for (const int k : occupied_) {
    sum += prior_->log_block(size(k)) +
           table_->log_joint(k, table_->conjugate() ? Items() : members(k));
  }
  return sum;
}

std::vector<double> State::hyperparameters() const {
  std::vector<double> values = table_->hyperparameters();
  values.insert(values.begin(), prior_->alpha.value);
  return values;
}

Snapshot State::snapshot(Context& context) {
  Snapshot result{std::vector<int>(items()), {}, hyperparameters()};
  write_labels(result.labels.data(), context.workers);
  if (stores_parameters()) pack_parameters(context, result.parameters);
  return result;
}

void State::update_parameters(Context& context) {
  const bool conjugate = table_->conjugate();
  if (!conjugate) list_members(context.workers);
  const Rng streams = context.rng.fork();
  const bool spread = conjugate ? has_many_parameters() : items() > kSpreadItems;
  context.workers.run(cluster_count(), spread, [&](int rank) {
    const int k = occupied_[rank];
    Rng rng = streams.stream(rank);
    table_->update_parameters(k, conjugate ? Items() : members(k), rng);
  });
}

void State::recompute(int cluster) {
  table_->clear(cluster);
  std::vector<int> found;
  table_->update(cluster, membership_.members(cluster, found));
}

// Brings the list of occupied clusters in line after a cluster's members have changed.
void State::settle(int cluster) {
  int& rank = rank_[cluster];
  if (size(cluster) > 0 && rank == kNoCluster) {
    rank = cluster_count();
    occupied_.push_back(cluster);
  } else if (size(cluster) == 0) {
    occupied_[rank] = occupied_.back();
    rank_[occupied_.back()] = rank;
    occupied_.pop_back();
    rank = kNoCluster;
    membership_.remove_cluster(cluster);
  }
}

}  // namespace noparama
