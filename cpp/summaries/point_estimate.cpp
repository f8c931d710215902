// Both losses have the form Σ f(size of a cluster) − 2 Σ f(cell of the contingency table) + const,
// with f(x) = x log x or x². So the search works on counts, and on rows that stand for all the
// items that share one history of labels.
#include "summaries/point_estimate.hpp"

#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

#include "core/random.hpp"
#include "summaries/histories.hpp"

namespace noparama {
namespace {

class Search {
 public:
  Search(const Histories& histories, const std::vector<double>& f, std::vector<int> labels)
      : histories_(&histories), f_(f.data()), labels_(std::move(labels)) {
    for (int row = 0; row < histories.rows(); ++row) {
      // Only draws with thousands of clusters meet this limit on the table.
      labels_[row] = std::min(labels_[row], most_clusters() - 1);
      while (clusters() <= labels_[row]) add_cluster();
      shift(row, labels_[row], 1);
    }
  }

  const std::vector<int>& labels() const { return labels_; }

  double loss() const {
    double sum = 0;
    for (int k = 0; k < clusters(); ++k) {
      sum += f_[sizes_[k]];
      for (const int count : counts_[k]) sum -= cell_weight() * f_[count];
    }
    return sum;
  }

  void descend() {
    // The last rows to settle on large data are coin flips, which hardly change the loss.
    const int negligible = histories_->rows() / 2000;
    for (int pass = 0; pass < 100; ++pass) {
      const int moved = move_rows();
      if (!merge_clusters() && moved <= negligible) return;
    }
  }

  // Makes one cluster of the rows that draw t puts with `example`, whatever that costs.
  void imitate(int example, int t) {
    const int to = empty_cluster(), cell = histories_->of(example)[t];
    for (int row = 0; to >= 0 && row < histories_->rows(); ++row) {
      if (histories_->of(row)[t] == cell) move(row, to);
    }
  }

  // The loss is a hair lower if rows torn between clusters stand apart, though no draw sets them
  // apart. So a cluster is shared out if its rows are mostly drawn inside much larger ones. On
  // few rows that must be nearly always, or some draw could have a lower loss than the result.
  void dissolve_phantoms() {
    const std::vector<int> owner = owners(), sizes = sizes_;
    const auto hosts = [&](int cell, int k) {
      return sizes[owner[cell]] >= std::max<std::int64_t>(kLeastHost, std::int64_t{5} * sizes[k]);
    };
    const double needed = std::ssize(histories_->row_of_item) < kManyItems ? 0.9 : 0.5;
    std::vector<char> phantom(clusters());
    for (int k = 0; k < clusters(); ++k) {
      double hosted = 0;
      for (int cell = 0; cell < cells(); ++cell) hosted += hosts(cell, k) * counts_[k][cell];
      phantom[k] = hosted > needed * sizes[k] * histories_->length;
    }
    for (int row = 0; row < histories_->rows(); ++row) {
      if (!phantom[labels_[row]]) continue;
      std::set<int> met;
      for (const int cell : histories_->of(row)) {
        if (hosts(cell, labels_[row]) && !phantom[owner[cell]]) met.insert(owner[cell]);
      }
      if (met.empty()) continue;
      move(row, std::ranges::min(met, {}, [&](int k) { return change(row, k, 1); }));
    }
  }

  // Roughly the steps in one pass of the descent.
  double effort() const { return histories_->cells.size() + 1.0 * clusters() * cells(); }

 private:
  static constexpr double kLeastGain = 1e-7;
  static constexpr int kLeastHost = 20, kManyItems = 2000;

  int clusters() const { return static_cast<int>(sizes_.size()); }
  int cells() const { return histories_->first_cells.back(); }
  int most_clusters() const { return std::max(2, 100'000'000 / cells()); }
  double cell_weight() const { return 2.0 / histories_->length; }

  int add_cluster() {
    sizes_.push_back(0);
    counts_.emplace_back(cells());
    return clusters() - 1;
  }

  // Or -1, if the table is full.
  int empty_cluster() {
    const int k = static_cast<int>(std::ranges::find(sizes_, 0) - sizes_.begin());
    return k < clusters() ? k : k < most_clusters() ? add_cluster() : -1;
  }

  void move(int row, int to) {
    shift(row, labels_[row], -1);
    shift(row, labels_[row] = to, 1);
  }

  void shift(int row, int cluster, int sign) {
    const int weight = sign * histories_->weights[row];
    sizes_[cluster] += weight;
    for (const int cell : histories_->of(row)) counts_[cluster][cell] += weight;
  }

  double change(int row, int cluster, int sign) const {
    const int weight = sign * histories_->weights[row];
    const int* counts = counts_[cluster].data();
    double sum = 0;
    for (const int cell : histories_->of(row)) sum += f_[counts[cell] + weight] - f_[counts[cell]];
    return f_[sizes_[cluster] + weight] - f_[sizes_[cluster]] - cell_weight() * sum;
  }

  // The cluster that holds most of each cell. Only these are tried, so the cost is free of K.
  std::vector<int> owners() const {
    std::vector<int> owner(cells()), most(cells());
    for (int k = 0; k < clusters(); ++k) {
      for (int cell = 0; cell < cells(); ++cell) {
        if (counts_[k][cell] > most[cell]) most[cell] = counts_[k][cell], owner[cell] = k;
      }
    }
    return owner;
  }

  int move_rows() {
    const std::vector<int> owner = owners();
    std::vector<int> votes(clusters()), rivals;
    int moved = 0;
    for (int row = 0; row < histories_->rows(); ++row) {
      const int from = labels_[row];
      rivals.clear();
      for (const int cell : histories_->of(row)) {
        if (owner[cell] != from && votes[owner[cell]]++ == 0) rivals.push_back(owner[cell]);
      }
      const double leaving = change(row, from, -1);
      int to = -1;
      double best = -f_[histories_->weights[row]];
      for (const int k : rivals) {
        // A cluster that the row seldom meets cannot be its best.
        if (std::exchange(votes[k], 0) * 8 < histories_->length) continue;
        if (const double joining = change(row, k, 1); joining < best) best = joining, to = k;
      }
      if (leaving + best > -kLeastGain * (1 + std::abs(leaving))) continue;
      if (to < 0 && (to = empty_cluster()) < 0) continue;
      move(row, to);
      ++moved;
    }
    return moved;
  }

  bool merge_clusters() {
    const std::vector<int> owner = owners();
    const auto excess = [&](int a, int b) { return f_[a + b] - f_[a] - f_[b]; };
    bool merged = false;
    for (int a = 0; a < clusters(); ++a) {
      std::set<int> partners;
      for (int cell = 0; cell < cells(); ++cell) {
        if (2 * counts_[a][cell] > sizes_[a] && owner[cell] != a) partners.insert(owner[cell]);
      }
      int into = -1;
      double best = -kLeastGain;
      for (const int b : partners) {
        double sum = 0;
        for (int cell = 0; cell < cells(); ++cell)
          sum += excess(counts_[a][cell], counts_[b][cell]);
        const double delta = excess(sizes_[a], sizes_[b]) - cell_weight() * sum;
        if (delta < best) best = delta, into = b;
      }
      if (into < 0) continue;
      std::ranges::replace(labels_, a, into);
      sizes_[into] += std::exchange(sizes_[a], 0);
      for (int cell = 0; cell < cells(); ++cell) {
        counts_[into][cell] += std::exchange(counts_[a][cell], 0);
      }
      merged = true;
    }
    return merged;
  }

  const Histories* histories_;
  const double* f_;
  std::vector<int> labels_, sizes_;
  std::vector<std::vector<int>> counts_;
};

// Searches from the best of some evenly spaced draws, as many as the size of the problem allows.
std::vector<int> search_from_draws(const Histories& histories, const std::vector<double>& f) {
  const auto affordable = static_cast<int>(std::clamp(3e6 / histories.cells.size(), 4.0, 48.0));
  const int tried = std::min(histories.length, affordable);
  const auto start_at = [&](int t) {
    std::vector<int> labels(histories.rows());
    for (int row = 0; row < histories.rows(); ++row) {
      labels[row] = histories.of(row)[t] - histories.first_cells[t];
    }
    return Search(histories, f, std::move(labels));
  };
  std::vector<std::pair<double, int>> ranked;
  for (int index = 1; index <= tried; ++index) {
    const int t = index * histories.length / tried - 1;
    ranked.emplace_back(start_at(t).loss(), t);
  }
  std::ranges::sort(ranked);
  ranked.resize((tried + 3) / 4);

  Search best(histories, f, std::vector<int>(histories.rows()));
  double least = best.loss();
  const auto consider = [&](Search search) {
    search.descend();
    if (const double loss = search.loss(); loss < least) least = loss, best = std::move(search);
  };
  for (const auto& start : ranked) consider(start_at(start.second));

  // Single rows and merges cannot split a cluster, so small problems also get jolts that can.
  Rng rng(0);
  for (int jolts = std::min(200, static_cast<int>(1e6 / best.effort())); jolts > 0; --jolts) {
    Search search = best;
    for (int count = 1 + jolts % 2; count > 0; --count) {
      const int example = rng.below(histories.rows());
      search.imitate(example, rng.below(histories.length));
    }
    consider(std::move(search));
  }
  return best.labels();
}

// Ties go to the cluster whose first item comes first, so that the numbering is the partition's
// own.
void number_by_size(std::vector<int>& labels) {
  std::vector<int> sizes(std::ranges::max(labels) + 1), order;
  for (const int label : labels) {
    if (sizes[label]++ == 0) order.push_back(label);
  }
  std::ranges::stable_sort(order, std::greater(), [&](int k) { return sizes[k]; });
  std::vector<int> number(sizes.size());
  for (int rank = 0; rank < std::ssize(order); ++rank) number[order[rank]] = rank;
  for (int& label : labels) label = number[label];
}

}  // namespace

std::vector<int> point_estimate(std::span<const DrawnLabels> draws, int items, Loss loss) {
  if (draws.empty() || items < 1) throw std::invalid_argument("there are no draws");
  std::vector<double> f(std::size_t(items) + 1);
  for (int count = 1; count <= items; ++count) {
    f[count] = count * (loss == Loss::binder ? count : std::log(count));
  }

  // The wide search runs on a few draws, and its winner is polished on all.
  const std::size_t few = std::clamp<std::size_t>(4'000'000 / items, 32, 256);
  std::vector<DrawnLabels> sample;
  for (std::size_t index = 0; index < std::min(few, draws.size()); ++index) {
    sample.push_back(draws[index * draws.size() / std::min(few, draws.size())]);
  }
  std::optional<Histories> histories(std::in_place, sample, items);
  std::vector<int> labels = search_from_draws(*histories, f);
  const bool polish = sample.size() < draws.size();
  if (polish) {
    const std::vector<int> by_item = histories->expand(labels);
    labels.assign(histories.emplace(draws, items).rows(), 0);
    for (int item = 0; item < items; ++item) labels[histories->row_of_item[item]] = by_item[item];
  }
  Search search(*histories, f, std::move(labels));
  if (polish) search.descend();
  if (loss == Loss::variation_of_information) search.dissolve_phantoms();
  labels = histories->expand(search.labels());
  number_by_size(labels);
  return labels;
}

}  // namespace noparama
