#include "core/imputer.hpp"

#include "kernels/gappy_tile.hpp"

namespace noparama {

std::unique_ptr<Imputer> Imputer::make(State& state, const Settings& family) {
  std::vector<int> columns;
  for (int j = 0; j < state.data().columns; ++j) {
    if (state.table().imputes(j)) columns.push_back(j);
  }
  return columns.empty() ? nullptr : std::make_unique<Imputer>(state, family, std::move(columns));
}

Imputer::Imputer(State& state, const Settings& family, std::vector<int> columns)
    : state_(state),
      columns_(std::move(columns)),
      observed_(Registry<ClusterTable>::make(family)),
      row_(state.data().columns),
      packed_(observed_->parameter_size()) {
  const Data& data = state.data();
  observed_->bind(data);
  completed_.resize(data.rows * row_.size());
  std::vector<std::vector<int>> by_gaps(columns_.size() + 1);
  for (int item = 0; item < data.rows; ++item) {
    const double* row = data.row(item);
    std::copy_n(row, data.columns, completed_row(item));
    const auto gaps = std::ranges::count_if(columns_, [&](int j) { return is_gap(row[j]); });
    if (gaps > 0) by_gaps[gaps].push_back(item);
  }
  for (const auto& items : by_gaps) items_.insert(items_.end(), items.begin(), items.end());
}

void Imputer::start_from_parameters(Items labels, Rng& rng) {
  for (const int item : items_) fill(item, labels[item], rng);
  start();
}

void Imputer::start_from_arrivals(std::span<const Traffic> traffic) {
  std::vector<int> labels(state_.items());
  for (const Traffic& part : traffic) {
    for (const int cluster : part.touched()) {
      for (const int item : part.arrivals(cluster)) labels[item] = cluster;
    }
  }
  Rng rng(0);
  start_from_parameters(labels, rng);
}

// A cluster with nothing observed in a column gets 0.
void Imputer::start_from_averages() {
  for (const int cluster : state_.clusters()) {
    for (const int j : columns_) {
      double sum = 0, count = 0;
      for (const int item : state_.members(cluster)) {
        if (const double value = completed_row(item)[j]; !is_gap(value)) sum += value, ++count;
      }
      for (const int item : state_.members(cluster)) {
        if (double& value = completed_row(item)[j]; is_gap(value))
          value = sum / std::max(count, 1.0);
      }
    }
  }
  start();
}

void Imputer::start() {
  state_.table().bind({completed_.data(), state_.items(), state_.data().columns, row_.size()});
  started_ = true;
}

void Imputer::redraw(Context& context) {
  state_.require_parameters(context);
  for (const int cluster : state_.clusters()) mirror(cluster);
  draw_labels(context);
  draw_gaps(context.rng);
  int moved = state_.relocate({&traffic_, 1}, context.workers);
  for (const int item : items_) moved += try_birth_or_death(item, context.rng);
  context.count("rows_with_gaps", std::ssize(items_), moved);
}

void Imputer::mirror(int cluster) {
  observed_->reserve(state_.id_limit());
  state_.table().pack(cluster, packed_.data());
  observed_->unpack(cluster, packed_.data());
}

void Imputer::draw_labels(Context& context) {
  const Clusters clusters = state_.clusters();
  const int count = state_.cluster_count();
  const double discount = state_.prior().discount();
  std::vector<double> sizes, cumulative(count);
  for (const int cluster : clusters) sizes.push_back(state_.size(cluster));
  LaneTable scores(count);
  traffic_.reset(state_.id_limit());
  destinations_.clear();
  for_each_tile(items_, [&](Items items) {
    context.workers.poll();
    for (Lanes& lanes : scores) lanes.setZero();
    observed_->add_scores(items, clusters, scores[0].data());
    Lanes top = scores[0];
    for (const Lanes& lanes : scores) top = top.max(lanes);
    // The floor keeps the products below from being slow subnormal numbers.
    for (Lanes& lanes : scores) lanes = (lanes - top).max(-600.0).exp();

    for (std::size_t lane = 0; lane < items.size(); ++lane) {
      const int own = state_.label(items[lane]);
      int chosen = state_.rank(own);
      if (--sizes[chosen] > 0) {
        double total = 0;
        for (int j = 0; j < count; ++j) {
          cumulative[j] = total += (sizes[j] - discount) * scores[j][lane];
        }
        const double target = context.rng.uniform() * total;
        chosen = 0;
        for (int j = 0; j + 1 < count; ++j) chosen += cumulative[j] < target;
      }
      ++sizes[chosen];
      destinations_.push_back(clusters[chosen]);
      if (clusters[chosen] != own) traffic_.add(items[lane], own, clusters[chosen]);
    }
  });
}

// The statistics follow the new values while each row is still in its old cluster.
void Imputer::draw_gaps(Rng& rng) {
  ClusterTable& table = state_.table();
  by_cluster_.resize(state_.id_limit());
  for (auto& items : by_cluster_) items.clear();
  for (const int item : items_) by_cluster_[state_.label(item)].push_back(item);
  std::vector<bool> accurate;
  for (const int k : state_.clusters()) accurate.push_back(table.downdate(k, by_cluster_[k]));
  for (std::size_t i = 0; i < items_.size(); ++i) fill(items_[i], destinations_[i], rng);
  for (const int k : state_.clusters()) {
    if (accurate[state_.rank(k)]) {
      table.update(k, by_cluster_[k]);
    } else {
      state_.recompute(k);
    }
  }
}

bool Imputer::try_birth_or_death(int item, Rng& rng) {
  const int own = state_.label(item);
  const bool alone = state_.size(own) == 1;
  const int others = state_.cluster_count() - alone;
  if (others == 0) return false;
  const double discount = state_.prior().discount(), fresh = state_.prior().new_weight(others);
  double rest = rng.uniform() * (fresh + state_.items() - 1 - others * discount) - fresh;
  if (alone == (rest < 0)) return false;

  int proposed = own;
  if (alone) {
    for (const int k : state_.clusters()) {
      if (k == own) continue;
      proposed = k;
      if ((rest -= state_.size(k) - discount) < 0) break;
    }
  } else {
    state_.table().draw_prior(proposed = state_.open(), rng);
    mirror(proposed);
  }
  const auto score = [&](int k) { return observed_->log_likelihood(k, {&item, 1}); };
  if (!(std::log(rng.uniform()) < score(proposed) - score(own))) {
    state_.close_if_empty(proposed);
    return false;
  }
  state_.retract(item);
  fill(item, proposed, rng);
  state_.assign(proposed, item);
  return true;
}

void Imputer::fill(int item, int cluster, Rng& rng) {
  std::copy_n(state_.data().row(item), row_.size(), row_.begin());
  state_.table().simulate(cluster, row_.data(), rng);
  for (const int j : columns_) completed_row(item)[j] = row_[j];
}

}  // namespace noparama
