#include "families/normal_kernel.hpp"

namespace noparama {

double quadratic_excess(Matrix<> upper, const Matrix<>& lower, const Vector<>& shift,
                        double power) {
  Matrix<> map, curvature;
  invert_lower_in_place(upper);
  multiply_lower(lower, upper, map);
  multiply_lower(-power * map.transpose(), map, curvature);
  // The margin keeps rounding from passing a form that is not really concave.
  curvature.diagonal().array() += 1 - 1e-6;
  if (!cholesky_in_place(curvature)) return kInfinity;
  Vector<> slope = power * map.transpose().lazyProduct(shift);
  solve_lower(curvature, slope);
  return 0.5 * (power * shift.squaredNorm() + slope.squaredNorm());
}

}  // namespace noparama
