#include "kernels/triangular.hpp"

#include <Eigen/Cholesky>

#include "kernels/pack.hpp"

namespace noparama {
namespace {

// From this size on, Eigen's blocked routines beat plain loops.
constexpr int kBlocked = 48;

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
  if (matrix.rows() >= kBlocked) {
    const Eigen::LLT<Matrix<>> blocked(matrix);
    if (blocked.info() == Eigen::Success) {
      matrix = blocked.matrixL();
      return true;
    }
  }
  return cholesky_by_columns(matrix);
}

void invert_lower_in_place(Matrix<>& matrix) {
  if (matrix.rows() < kBlocked) return invert_by_columns(matrix);
  Matrix<> inverse = Matrix<>::Identity(matrix.rows(), matrix.rows());
  matrix.triangularView<Eigen::Lower>().solveInPlace(inverse);
  matrix.swap(inverse);
}

void multiply_lower(const Matrix<>& left, const Matrix<>& right, Matrix<>& product) {
  product.noalias() = left * right;
}

double whitened_norm(const Matrix<>& whitener, const double* x, const Vector<>& centre) {
  using Rows = Eigen::Array<double, kPacket, 1>;
  const int d = static_cast<int>(centre.size());
  double norm = 0;
  // Whole packets of rows from the bottom, where rows are longest; then the few left at the top.
  int top = d;
  for (; top >= kPacket; top -= kPacket) {
    Rows y = Rows::Zero();
    for (int j = 0; j < top; ++j) {
      y += (x[j] - centre[j]) * whitener.col(j).segment<kPacket>(top - kPacket).array();
    }
    norm += y.square().sum();
  }
  for (int i = 0; i < top; ++i) {
    double y = 0;
    for (int j = 0; j <= i; ++j) y += whitener(i, j) * (x[j] - centre[j]);
    norm += y * y;
  }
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
