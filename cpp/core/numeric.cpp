#include "core/numeric.hpp"

#include "kernels/eigen.hpp"

#include <unsupported/Eigen/SpecialFunctions>

namespace noparama {

double log_gamma(double x) { return Eigen::numext::lgamma(x); }

double log_multivariate_gamma(double x, int dimension) {
  double sum = 0.25 * dimension * (dimension - 1) * kLogPi;
  for (int j = 0; j < dimension; ++j) sum += log_gamma(x - 0.5 * j);
  return sum;
}

}  // namespace noparama
