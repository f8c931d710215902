#include "families/normal_kernel.hpp"

namespace noparama {

template double quadratic_excess(Matrix<>, const Matrix<>&, const Vector<>&, double);

}  // namespace noparama
