#include "kernels/triangular.hpp"

#include <Eigen/Cholesky>

namespace noparama {
namespace {

// From this size on, Eigen's blocked routines beat plain loops.
constexpr int kBlocked = 48;

// As many lanes as leave four rows of sums in registers.
constexpr int kSpan = std::min(kTile, kPacket >= 8 ? 4 * kPacket : 2 * kPacket);
using Span = Eigen::Array<double, kSpan, 1>;

template <int Rows>
EIGEN_ALWAYS_INLINE void add_rows(const Matrix<>& w, const Lanes* x, const Vector<>& offset,
                                  int row, int lane, Span& norms) {
  Span y[Rows];
  for (int r = 0; r < Rows; ++r) y[r].setConstant(-offset[row + r]);
  for (int j = 0; j < row; ++j) {
    const Span column = x[j].segment<kSpan>(lane);
    for (int r = 0; r < Rows; ++r) y[r] += w(row + r, j) * column;
  }
  for (int j = 0; j < Rows; ++j) {
    const Span column = x[row + j].segment<kSpan>(lane);
    for (int r = j; r < Rows; ++r) y[r] += w(row + r, row + j) * column;
    norms += y[j].square();
  }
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
  for (int lane = 0; lane < kTile; lane += kSpan) {
    Span norms = Span::Zero();
    int row = 0;
    for (; row + 4 <= d; row += 4) add_rows<4>(whitener, x, offset, row, lane, norms);
    for (; row < d; ++row) add_rows<1>(whitener, x, offset, row, lane, norms);
    result.segment<kSpan>(lane) = norms;
  }
  return result;
}

}  // namespace noparama
