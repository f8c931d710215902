// One vector register of doubles, for the loops that need comparisons, selects or bit operations:
// Eigen's arrays do not vectorise those, and compilers do so only by luck. Without the GNU vector
// extension a pack is a single double, and the same code still compiles.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "kernels/tile.hpp"

namespace noparama {

#ifdef __GNUC__
inline constexpr int kPackWidth = kPacket;
using Pack = double __attribute__((vector_size(8 * kPackWidth)));
using PackBits = std::uint64_t __attribute__((vector_size(8 * kPackWidth)));
#else
inline constexpr int kPackWidth = 1;
using Pack = double;
using PackBits = std::uint64_t;
#endif

// Packs worked on side by side, which hides latency and still fits the registers.
inline constexpr int kPackGroup = kPackWidth >= 8 ? 4 : 2;
inline constexpr int kGroupLanes = kPackGroup * kPackWidth;

// Calls visit(index in the group, first lane), unrolled so that the group stays in registers.
template <class Visit>
EIGEN_ALWAYS_INLINE void for_each_pack(int first, Visit visit) {
  [&]<int... G>(std::integer_sequence<int, G...>) {
    (visit(G, first + G * kPackWidth), ...);
  }(std::make_integer_sequence<int, kPackGroup>());
}

inline Pack splat(double value) { return value - Pack{}; }

inline Pack load(const Lanes& lanes, int first) {
  Pack pack;
  std::memcpy(&pack, lanes.data() + first, sizeof pack);
  return pack;
}

inline void store(Lanes& lanes, int first, Pack pack) {
  std::memcpy(lanes.data() + first, &pack, sizeof pack);
}

// Gives `bound` for NaN.
inline Pack at_least(Pack values, Pack bound) { return values > bound ? values : bound; }

// Bit `lane` is set where a[lane] < b[lane].
inline std::uint32_t lanes_below(const Lanes& a, const Lanes& b) {
  std::uint32_t bits = 0;
  for (int lane = 0; lane < kTile; lane += kPackWidth) {
#if defined(__AVX512F__) && defined(__GNUC__)
    bits |= std::uint32_t{_mm512_cmp_pd_mask(load(a, lane), load(b, lane), _CMP_LT_OQ)} << lane;
#else
    for (int i = lane; i < lane + kPackWidth; ++i) bits |= std::uint32_t{a[i] < b[i]} << i;
#endif
  }
  return bits;
}

}  // namespace noparama
