#include "kernels/triangular.hpp"

#include <Eigen/Cholesky>

namespace noparama {
namespace {

// From this size on a matrix outgrows the cache, and Eigen's blocked routines win.
constexpr int kBlocked = 200;

// The columns from `first` to `last` of a lower triangular matrix, times weight(column), for the
// rows from `top` down. Calls take(row, values) for runs of rows, from the bottom up; a run may
// begin above `top`. The sums stay in registers, which Eigen's products manage only for large
// sizes.
template <class Weight, class Take>
struct LowerProduct {
  const Matrix<>& lower;
  int top, first, last;
  Weight weight;
  Take take;

  template <int Width = kPacket, int Count = 4>
  EIGEN_ALWAYS_INLINE void run(int bottom) const {
    using Run = Eigen::Array<double, Width, 1>;
    for (; bottom >= Count * Width && bottom - (Count - 1) * Width > top; bottom -= Count * Width) {
      const int row = bottom - Count * Width;
      Run sums[Count];
      unroll<Count>([&](int r) NOPARAMA_INLINE_LAMBDA { sums[r].setZero(); });
      const double* column = &lower(row, 0) + first * lower.rows();
      for (int k = first, end = std::min(last, bottom); k < end; ++k, column += lower.rows()) {
        const double factor = weight(k);
        unroll<Count>([&](int r) NOPARAMA_INLINE_LAMBDA {
          sums[r] += factor * Run::Map(column + r * Width);
        });
      }
      unroll<Count>([&](int r) NOPARAMA_INLINE_LAMBDA { take(row + r * Width, sums[r]); });
    }
    if constexpr (Count * Width > 1) {
      if (bottom > top) run<(Count > 1 ? Width : Width / 2), std::max(1, Count / 2)>(bottom);
    }
  }
};

template <class Weight, class Take>
EIGEN_ALWAYS_INLINE void lower_times(const Matrix<>& lower, int top, int first, int last,
                                     Weight weight, Take take) {
  LowerProduct<Weight, Take>{lower, top, first, last, weight, take}.run(
      static_cast<int>(lower.rows()));
}

template <class Run>
EIGEN_ALWAYS_INLINE auto place_for(const Run&, double* values) {
  return Run::Map(values);
}

// Adds the squares of some rows of W x − offset, for one group of packs.
template <int Rows>
EIGEN_ALWAYS_INLINE void add_rows(const Matrix<>& whitener, const Lanes* x, const Vector<>& offset,
                                  int row, int first, Pack* norms) {
  const Eigen::Index stride = whitener.rows();
  const double* weights = whitener.data() + row;
  Pack y[Rows][kPackGroup];
  unroll<Rows * kPackGroup>([&](int at) NOPARAMA_INLINE_LAMBDA {
    y[at / kPackGroup][at % kPackGroup] = splat(offset[row + at / kPackGroup]);
  });
  const auto add_column = [&](int first_row) NOPARAMA_INLINE_LAMBDA {
    unroll<Rows * kPackGroup>([&](int at) NOPARAMA_INLINE_LAMBDA {
      const int r = at / kPackGroup, g = at % kPackGroup;
      if (r >= first_row) y[r][g] -= weights[r] * load(*x, first + g * kPackWidth);
    });
    weights += stride;
    ++x;
  };
  for (int j = 0; j < row; ++j) add_column(0);
  unroll<Rows>([&](int r) NOPARAMA_INLINE_LAMBDA {
    add_column(r);
    unroll<kPackGroup>([&](int g) NOPARAMA_INLINE_LAMBDA { norms[g] += y[r][g] * y[r][g]; });
  });
}

}  // namespace

bool cholesky_in_place(Matrix<>& matrix) {
  const int d = static_cast<int>(matrix.rows());
  if (d >= kBlocked) {
    const Eigen::LLT<Matrix<>> blocked(matrix);
    if (blocked.info() == Eigen::Success) {
      matrix = blocked.matrixL();
      return true;
    }
  }
  return cholesky_by_columns(matrix, [&](int j) {
    double* const column = &matrix(0, j);
    lower_times(
        matrix, j, 0, j, [row = &matrix(j, 0), d](int k) { return row[k * d]; },
        [&](int i, const auto& sums) { place_for(sums, column + i) -= sums; });
  });
}

void invert_lower_in_place(Matrix<>& matrix) {
  const int d = static_cast<int>(matrix.rows());
  if (d >= kBlocked) {
    Matrix<> inverse = Matrix<>::Identity(d, d);
    matrix.triangularView<Eigen::Lower>().solveInPlace(inverse);
    return matrix.swap(inverse);
  }
  for (int j = d - 1; j >= 0; --j) {
    double* const column = &matrix(0, j);
    const double inverse = 1 / column[j];
    lower_times(
        matrix, j + 1, j + 1, d, [&](int k) { return column[k]; },
        [&](int i, const auto& sums) { place_for(sums, column + i) = -inverse * sums; });
    column[j] = inverse;
  }
}

void multiply_lower(const Matrix<>& left, const Matrix<>& right, Matrix<>& product) {
  const int d = static_cast<int>(left.rows());
  if (d >= kBlocked) {
    product.noalias() = left * right;
    return;
  }
  product.setZero(d, d);
  for (int j = 0; j < d; ++j) {
    double* const column = &product(0, j);
    lower_times(
        left, j, j, d, [weights = &right(0, j)](int k) { return weights[k]; },
        [&](int i, const auto& sums) { place_for(sums, column + i) = sums; });
  }
}

double whitened_norm(const Matrix<>& whitener, const double* x, const Vector<>& centre) {
  double norm = 0;
  lower_times(
      whitener, 0, 0, static_cast<int>(centre.size()), [&](int k) { return x[k] - centre[k]; },
      [&](int, const auto& sums) { norm += sums.square().sum(); });
  return norm;
}

Lanes whitened_norms(const Matrix<>& whitener, const Lanes* x, const Vector<>& offset) {
  const int d = static_cast<int>(offset.size());
  Lanes result;
  for (int first = 0; first < kTile; first += kGroupLanes) {
    Pack norms[kPackGroup] = {};
    int row = 0;
    for (; row + 4 <= d; row += 4) add_rows<4>(whitener, x, offset, row, first, norms);
    for (; row < d; ++row) add_rows<1>(whitener, x, offset, row, first, norms);
    for_each_pack(first, [&](int g, int lane) { store(result, lane, norms[g]); });
  }
  return result;
}

}  // namespace noparama
