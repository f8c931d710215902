// The one place that includes Eigen.
#pragma once

// GCC warns falsely inside its own AVX intrinsics.
#if defined(__AVX__) && defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Warray-bounds"
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#include <Eigen/Core>

namespace noparama {

inline constexpr int kDynamic = Eigen::Dynamic;
inline constexpr int kPacket = Eigen::internal::packet_traits<double>::size;

template <int D = kDynamic>
using Vector = Eigen::Matrix<double, D, 1>;
template <int D = kDynamic>
using Matrix = Eigen::Matrix<double, D, D>;

}  // namespace noparama
