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
#define NOPARAMA_INLINE_LAMBDA __attribute__((always_inline))
inline constexpr int kPackWidth = kPacket;
using Pack = double __attribute__((vector_size(8 * kPackWidth)));
using PackBits = std::uint64_t __attribute__((vector_size(8 * kPackWidth)));
#else
#define NOPARAMA_INLINE_LAMBDA
inline constexpr int kPackWidth = 1;
using Pack = double;
using PackBits = std::uint64_t;
#endif

// Packs worked on side by side, which hides latency and still fits the registers.
inline constexpr int kPackGroup = kPackWidth >= 8 ? 4 : 2;
inline constexpr int kGroupLanes = kPackGroup * kPackWidth;

// Calls visit(0), ..., visit(Count − 1) with constants, so that arrays of packs stay in registers.
template <int Count, class Visit>
EIGEN_ALWAYS_INLINE void unroll(Visit visit) {
  [&]<int... I>(std::integer_sequence<int, I...>) NOPARAMA_INLINE_LAMBDA {
    (visit(std::integral_constant<int, I>()), ...);
  }(std::make_integer_sequence<int, Count>());
}

// Calls visit(index in the group, first lane).
template <class Visit>
EIGEN_ALWAYS_INLINE void for_each_pack(int first, Visit visit) {
  unroll<kPackGroup>([&](int g) NOPARAMA_INLINE_LAMBDA { visit(g, first + g * kPackWidth); });
}

inline Pack splat(double value) { return value - Pack{}; }

// Built in registers: a pack that is loaded just after its lanes were stored must wait for them.
template <class Lane>
EIGEN_ALWAYS_INLINE Pack pack_of(Lane lane) {
  return [&]<int... I>(std::integer_sequence<int, I...>) NOPARAMA_INLINE_LAMBDA {
    return Pack{lane(I)...};
  }(std::make_integer_sequence<int, kPackWidth>());
}

inline Pack load(const Lanes& lanes, int first) {
  Pack pack;
  std::memcpy(&pack, lanes.data() + first, sizeof pack);
  return pack;
}

inline void store(Lanes& lanes, int first, Pack pack) {
  std::memcpy(lanes.data() + first, &pack, sizeof pack);
}

// These give `bound` for NaN. So do Eigen's on x86, in one instruction where GCC would take two.
#if defined(__SSE2__) && defined(__GNUC__)
inline Pack at_least(Pack values, Pack bound) { return Eigen::internal::pmax(bound, values); }
inline Pack at_most(Pack values, Pack bound) { return Eigen::internal::pmin(bound, values); }
#else
inline Pack at_least(Pack values, Pack bound) { return values > bound ? values : bound; }
inline Pack at_most(Pack values, Pack bound) { return values < bound ? values : bound; }
#endif

// `yes` in the lanes where keys == key, and `no` in the others.
inline Lanes where_equal(const Lanes& keys, double key, const Lanes& yes, const Lanes& no) {
  Lanes result;
  for (int lane = 0; lane < kTile; lane += kPackWidth) {
    store(result, lane, load(keys, lane) == splat(key) ? load(yes, lane) : load(no, lane));
  }
  return result;
}

// Bit `lane` is set where a[lane] < b[lane].
inline std::uint32_t lanes_below(const Lanes& a, const Lanes& b) {
  std::uint32_t bits = 0;
  for (int lane = 0; lane < kTile; lane += kPackWidth) {
#if defined(__AVX512F__) && defined(__GNUC__)
    bits |= std::uint32_t{_mm512_cmp_pd_mask(load(a, lane), load(b, lane), _CMP_LT_OQ)} << lane;
#elif defined(__AVX2__) && defined(__GNUC__)
    bits |= std::uint32_t(_mm256_movemask_pd(Pack(load(a, lane) < load(b, lane)))) << lane;
#elif defined(__SSE2__) && !defined(__AVX__) && defined(__GNUC__)
    bits |= std::uint32_t(_mm_movemask_pd(Pack(load(a, lane) < load(b, lane)))) << lane;
#else
    for (int i = lane; i < lane + kPackWidth; ++i) bits |= std::uint32_t{a[i] < b[i]} << i;
#endif
  }
  return bits;
}

// Bit `lane` is set where a[lane] != b[lane], for `count` lanes.
inline std::uint32_t lanes_differing(const int* a, const int* b, int count) {
#if defined(__AVX512F__) && defined(__GNUC__)
  const auto half = [&](int lane) -> std::uint32_t {
    return _mm512_cmpneq_epi32_mask(_mm512_loadu_si512(a + lane), _mm512_loadu_si512(b + lane));
  };
  if (count == kTile) return half(0) | half(16) << 16;
#elif defined(__SSE2__)
  if (count == kTile) {
    std::uint32_t same = 0;
    for (int lane = 0; lane < kTile; lane += 4) {
      const auto four = [&](const int* p) { return _mm_loadu_si128((const __m128i*)(p + lane)); };
      const __m128 equal = _mm_castsi128_ps(_mm_cmpeq_epi32(four(a), four(b)));
      same |= std::uint32_t(_mm_movemask_ps(equal)) << lane;
    }
    return ~same;
  }
#endif
  std::uint32_t bits = 0;
  for (int lane = 0; lane < count; ++lane) bits |= std::uint32_t{a[lane] != b[lane]} << lane;
  return bits;
}

}  // namespace noparama
