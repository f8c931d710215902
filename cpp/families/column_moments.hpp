#pragma once

#include "families/family.hpp"

namespace noparama {

// Each column's count of observed entries, their mean, and their sum of squares about it.
struct ColumnMoments {
  explicit ColumnMoments(int d) : counts(d), means(d), squares(d) { clear(); }

  Eigen::ArrayXd counts, means, squares;

  void clear() { counts.setZero(), means.setZero(), squares.setZero(); }

  bool update(Row row, int sign) {
    int inaccurate = 0;
    for (int j = 0; j < means.size(); ++j) {
      const bool gap = is_gap(row[j]);
      inaccurate += !combine(j, gap ? 0 : sign, gap ? 0 : row[j], 0);
    }
    return inaccurate == 0;
  }

  void merge(const ColumnMoments& other) {
    for (int j = 0; j < means.size(); ++j) {
      combine(j, other.counts[j], other.means[j], other.squares[j]);
    }
  }

 private:
  // Chan's formula. It has no branch, so that the loops over columns vectorise.
  bool combine(int j, double count, double mean, double more_squares) {
    const double total = counts[j] + count, share = count / (total > 1 ? total : 1);
    const double step = mean - means[j], before = squares[j];
    const double after = before + more_squares + counts[j] * share * step * step;
    means[j] = total > 0 ? means[j] + share * step : 0;
    squares[j] = (total > 1) & (after > 0) ? after : 0;
    counts[j] = total;
    return (total == 0) | (after >= 1e-5 * before);
  }
};

}  // namespace noparama
