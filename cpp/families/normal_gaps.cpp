#include "families/normal_gaps.hpp"

#include <numeric>

namespace noparama {
namespace {

// One row's residual y = W r, and the whitener's columns at its gaps as W_m = Q R (Gram-Schmidt).
// Then RᵀR is Λ_mm, and what Q leaves of y is the observed entries' whitened residual.
class GapFactor {
 public:
  void factorise(Ellipsoid shape, const double* row) {
    const int d = shape.columns;
    gaps.clear();
    for (int j = 0; j < d; ++j) {
      if (is_gap(row[j])) gaps.push_back(j);
    }
    const int m = static_cast<int>(gaps.size());
    // Only ever grown, since resizing would take longer than the algebra of a few columns.
    if (std::ssize(space_) < (m + 1) * (d + m)) space_.resize((m + 1) * (d + m));
    double *const residual = space_.data(), *const basis = residual + d;
    along = basis + m * d, upper_ = along + m;
    for (int i = 0; i < d; ++i) residual[i] = is_gap(row[i]) ? 0 : row[i] - shape.mean[i];
    for (int j = d - 1; j >= 0; --j) {
      const double value = residual[j], *const column = shape.whitener + j * d;
      residual[j] = value * column[j];
      subtract(-value, column + j + 1, residual + j + 1, d - j - 1);
    }
    for (int a = 0; a < m; ++a) {
      double* const q = basis + a * d;
      const double* source = shape.whitener + gaps[a] * d;
      if (a > 0) source = std::copy_n(source, d, q) - d;
      for (int b = 0; b < a; ++b) upper_[b * m + a] = project_out(basis + b * d, q, d);
      const double length = upper_[a * m + a] = std::sqrt(dot(source, source, d)),
                   scale = 1 / length;
      for (int i = 0; i < d; ++i) q[i] = scale * source[i];
      along[a] = project_out(q, residual, d);
    }
    norm = dot(residual, residual, d);
  }

  double upper(int a, int b) const { return upper_[a * gaps.size() + b]; }

  std::vector<int> gaps;
  double* along = nullptr;  // Qᵀ y
  double norm = 0;

 private:
  static double dot(const double* a, const double* b, int size) {
    if (size < 16) return std::inner_product(a, a + size, b, 0.0);
    return Eigen::Map<const Vector<>>(a, size).dot(Eigen::Map<const Vector<>>(b, size));
  }
  static void subtract(double factor, const double* __restrict x, double* __restrict y, int size) {
    for (int i = 0; i < size; ++i) y[i] -= factor * x[i];
  }
  static double project_out(const double* unit, double* x, int size) {
    const double length = dot(unit, x, size);
    subtract(length, unit, x, size);
    return length;
  }

  std::vector<double> space_;
  double* upper_ = nullptr;
};

GapFactor& factorised(Ellipsoid shape, const double* row) {
  GapFactor& factor = scratch<GapFactor>();
  factor.factorise(shape, row);
  return factor;
}

}  // namespace

void padded_precision(Ellipsoid shape, Matrix<>& precision) {
  const int d = shape.columns;
  const Eigen::Map<const Matrix<>> whitener(shape.whitener, d, d);
  precision.setZero(d + 1, d + 1);
  precision.topLeftCorner(d, d) = whitener.transpose().lazyProduct(whitener);
}

Marginals marginals(const double* mean, const Matrix<>& precision, const GappyTile& tile) {
  const int d = static_cast<int>(tile.values.size()), m = tile.most_gaps;
  auto& buffer = scratch<LaneTable, Marginals>();
  buffer.resize(std::max<std::size_t>(buffer.size(), 2 * d + 1 + 2 * m + m * (m + 1) / 2));
  Lanes *const residual = buffer.data(), *const pull = residual + d, *const solved = pull + d + 1;
  Lanes *const inverse_pivots = solved + m, *const lower = inverse_pivots + m;

  Marginals result{Lanes::Zero(), Lanes::Zero()};
  for (int j = 0; j < d; ++j) residual[j] = tile.values[j] - mean[j] * tile.observed[j];
  for (int i = 0; i < d; ++i) {
    Lanes sum = Lanes::Zero();
    for (int j = 0; j < d; ++j) sum += precision(j, i) * residual[j];
    pull[i] = sum;
    result.norms += sum * residual[i];
  }
  pull[d].setZero();

  // Λ_mm = L D Lᵀ in every lane at once, a row at a time.
  Lanes determinant = Lanes::Ones();
  for (int a = 0; a < m; ++a) {
    Lanes* const row = lower + a * (a + 1) / 2;
    for (int lane = 0; lane < kTile; ++lane) {
      const int column = tile.gaps[a][lane];
      solved[a][lane] = pull[column][lane];
      for (int b = 0; b <= a; ++b) row[b][lane] = precision(tile.gaps[b][lane], column);
      row[a][lane] += column == d;
    }
    for (int b = 0; b < a; ++b) {
      for (int c = 0; c < b; ++c) row[b] -= row[c] * lower[b * (b + 1) / 2 + c];
    }
    Lanes pivot = row[a];
    for (int b = 0; b < a; ++b) {
      const Lanes entry = row[b] * inverse_pivots[b];
      pivot -= entry * row[b];
      solved[a] -= entry * solved[b];
      row[b] = entry;
    }
    pivot = pivot.max(1e-15 * row[a]).max(1e-70);
    inverse_pivots[a] = pivot.inverse();
    result.norms -= solved[a].square() * inverse_pivots[a];
    determinant *= pivot;
    if (a % 4 == 3 || a == m - 1) {
      result.log_gap_root_precision += 0.5 * determinant.log();
      determinant.setOnes();
    }
  }
  result.norms = result.norms.max(0.0);
  return result;
}

double log_t_peak(double df, int dimensions) {
  if (std::isinf(df)) return -0.5 * dimensions * kLogTwoPi;
  return log_gamma(0.5 * (df + dimensions)) - log_gamma(0.5 * df) -
         0.5 * dimensions * (kLogPi + std::log(df));
}

double log_observed_density(Ellipsoid shape, double df, const double* row) {
  const GapFactor& factor = factorised(shape, row);
  const int d = shape.columns, m = static_cast<int>(factor.gaps.size());
  double sum = log_t_peak(df, d - m);
  for (int j = 0; j < d; ++j) sum += std::log(shape.whitener[j * (d + 1)]);
  for (int a = 0; a < m; ++a) sum -= std::log(factor.upper(a, a));
  return sum - 0.5 * (std::isinf(df) ? factor.norm : (df + d - m) * std::log1p(factor.norm / df));
}

void fill_gaps(Ellipsoid shape, double df, double added_norm, double* row, Rng& rng) {
  GapFactor& factor = factorised(shape, row);
  const int m = static_cast<int>(factor.gaps.size());
  double spread = 1;
  if (!std::isinf(df)) {
    const double chi_squared = 2 * std::max(rng.gamma(0.5 * (df + shape.columns - m)), 1e-100);
    spread = std::sqrt((df + factor.norm + added_norm) / chi_squared);
  }
  double* const offsets = factor.along;
  for (int a = m - 1; a >= 0; --a) {
    double sum = spread * rng.normal() - offsets[a];
    for (int b = a + 1; b < m; ++b) sum -= factor.upper(a, b) * offsets[b];
    offsets[a] = sum / factor.upper(a, a);
    row[factor.gaps[a]] = shape.mean[factor.gaps[a]] + offsets[a];
  }
}

}  // namespace noparama
