#pragma once

#include "core/numeric.hpp"
#include "families/family.hpp"

namespace noparama {

// Count, mean and scatter about the mean (its lower triangle). Unlike raw sums of squares, these
// stay accurate for a tight cluster far from the origin.
template <int D>
struct Moments {
  explicit Moments(int d) : mean(Vector<D>::Zero(d)), scatter(Matrix<D>::Zero(d, d)) {}

  double count = 0;
  Vector<D> mean;
  Matrix<D> scatter;

  void clear() {
    count = 0;
    mean.setZero();
    scatter.setZero();
  }

  bool update(Row row, int sign) {
    return combine(row, sign, [](int, int) { return 0.0; });
  }

  bool update(const Tile& tile, int sign) {
    const Lanes mask = tile.mask();
    return combine_tile(tile, mask, mask, sign);
  }

  // Each row counts as often as its weight says.
  void add(const Tile& tile, const Lanes& weights) {
    combine_tile(tile, weights, weights.sqrt(), 1);
  }

  void merge(const Moments& other) {
    combine(other.mean.data(), other.count, [&](int i, int j) { return other.scatter(i, j); });
  }

 private:
  bool combine_tile(const Tile& tile, const Lanes& weights, const Lanes& roots, int sign) {
    auto& [centred_buffer, centre_buffer] =
        scratch<std::pair<LaneTable, std::vector<double>>, Moments>();
    centred_buffer.resize(mean.size());
    centre_buffer.resize(mean.size());
    Lanes* const centred = centred_buffer.data();
    double* const centre = centre_buffer.data();
    const double total = weights.sum();
    for (int j = 0; j < mean.size(); ++j) {
      centre[j] = (tile.columns[j] * weights).sum() / total;
      centred[j] = (tile.columns[j] - centre[j]) * roots;
    }
    return combine(centre, sign * total,
                   [&](int i, int j) { return sign * (centred[i] * centred[j]).sum(); });
  }

  // Chan's pairwise formula, which holds for a negative count as well.
  template <class Scatter>
  bool combine(Row other_mean, double other_count, Scatter other_scatter) {
    const double total = count + other_count;
    if (total <= 0) {
      clear();
      return true;
    }
    const int d = static_cast<int>(mean.size());
    const double share = other_count / total, weight = count * share;
    bool accurate = true;
    for (int j = 0; j < d; ++j) {
      const double before = scatter(j, j), step = weight * (other_mean[j] - mean[j]);
      for (int i = j; i < d; ++i) {
        scatter(i, j) += other_scatter(i, j) + step * (other_mean[i] - mean[i]);
      }
      accurate = accurate && scatter(j, j) >= 1e-5 * before;
    }
    for (int j = 0; j < d; ++j) mean[j] += share * (other_mean[j] - mean[j]);
    count = total;
    return accurate;
  }
};

}  // namespace noparama
