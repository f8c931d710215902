// Cholesky factors and their inverses. A "whitener" W is lower triangular with WᵀW the inverse of
// a covariance. Fixed sizes unroll into a few instructions, which Eigen's LLT does not.
#pragma once

#include <utility>

#include "core/numeric.hpp"
#include "kernels/pack.hpp"

namespace noparama {

// Overwrites the lower triangle by its Cholesky factor and zeroes the rest. A pivot that rounding
// has wiped out is raised to rounding level, and the result is then false.
bool cholesky_in_place(Matrix<>& matrix);
// These two need zeros above the diagonal.
void invert_lower_in_place(Matrix<>& matrix);
void multiply_lower(const Matrix<>& left, const Matrix<>& right, Matrix<>& product);

// reduce(j) takes the earlier columns' share from column j; it may spoil the part above the
// diagonal.
template <class Square, class Reduce>
EIGEN_ALWAYS_INLINE bool cholesky_by_columns(Square& a, Reduce reduce) {
  const int d = static_cast<int>(a.rows());
  bool definite = true;
  for (int j = 0; j < d; ++j) {
    double* const column = &a(0, j);
    const double floor = 1e-15 * std::abs(column[j]) + 1e-290;
    reduce(j);
    const bool sound = column[j] > floor;
    definite = definite && sound;
    const double pivot = std::sqrt(sound ? column[j] : floor), scale = sound ? 1 / pivot : 0;
    for (int i = 0; i < d; ++i) column[i] = i > j ? column[i] * scale : i == j ? pivot : 0;
  }
  return definite;
}

template <int D>
bool cholesky_in_place(Matrix<D>& a) {
  return cholesky_by_columns(a, [&](int j) {
    for (int k = 0; k < j; ++k) {
      for (int i = j; i < D; ++i) a(i, j) -= a(j, k) * a(i, k);
    }
  });
}

template <int D>
void invert_lower_in_place(Matrix<D>& a) {
  for (int j = D - 1; j >= 0; --j) {
    a(j, j) = 1 / a(j, j);
    for (int k = D - 1; k > j; --k) {
      const double factor = -a(k, j) * a(j, j);
      for (int i = k + 1; i < D; ++i) a(i, j) += factor * a(i, k);
      a(k, j) = factor * a(k, k);
    }
  }
}

template <int D>
void multiply_lower(const Matrix<D>& left, const Matrix<D>& right, Matrix<D>& product) {
  product.noalias() = left.lazyProduct(right);
}

template <int D>
double log_diagonal_product(const Matrix<D>& factor) {
  double sum = 0, product = 1;
  for (int j = 0; j < factor.rows(); ++j) {
    product *= factor(j, j);
    if (!(product > 1e-100 && product < 1e100)) sum += std::log(std::exchange(product, 1));
  }
  return sum + std::log(product);
}

// Overwrites a covariance (its lower triangle is read) by its whitener; returns its log
// determinant.
template <int D>
double whiten_in_place(Matrix<D>& covariance) {
  cholesky_in_place(covariance);
  const double log_determinant = 2 * log_diagonal_product(covariance);
  invert_lower_in_place(covariance);
  return log_determinant;
}

// |W (x − centre)|²
double whitened_norm(const Matrix<>& whitener, const double* x, const Vector<>& centre);

template <int D>
double whitened_norm(const Matrix<D>& whitener, const double* x, const Vector<D>& centre) {
  double norm = 0;
  for (int i = 0; i < D; ++i) {
    double y = 0;
    for (int j = 0; j <= i; ++j) y += whitener(i, j) * (x[j] - centre[j]);
    norm += y * y;
  }
  return norm;
}

// |W x − offset|² for each point of a tile.
Lanes whitened_norms(const Matrix<>& whitener, const Lanes* x, const Vector<>& offset);

template <int D>
EIGEN_ALWAYS_INLINE Lanes whitened_norms(const Matrix<D>& whitener, const Lanes* x,
                                         const Vector<D>& offset) {
  Lanes norms;
  for (int lane = 0; lane < kTile; lane += kPackWidth) {
    Pack norm{};
    for (int i = 0; i < D; ++i) {
      Pack y = splat(offset[i]);
      for (int j = 0; j <= i; ++j) y -= whitener(i, j) * load(x[j], lane);
      norm = i == 0 ? y * y : norm + y * y;
    }
    store(norms, lane, norm);
  }
  return norms;
}

// Overwrites y by W⁻¹ y.
template <int D>
void solve_lower(const Matrix<D>& lower, Vector<D>& y) {
  for (int j = 0; j < y.size(); ++j) {
    y[j] /= lower(j, j);
    for (int i = j + 1; i < y.size(); ++i) y[i] -= lower(i, j) * y[j];
  }
}

}  // namespace noparama
