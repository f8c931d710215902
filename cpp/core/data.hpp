#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace noparama {

// Points are scored this many at a time, with vector lanes across the points.
inline constexpr int kTile = 32;

inline constexpr int kNoCluster = -1;

using Items = std::span<const int>;
using Clusters = std::span<const int>;

// A view of encoded rows, which someone else owns.
struct Data {
  const double* values = nullptr;
  int rows = 0;
  int columns = 0;
  std::size_t stride = 0;

  const double* row(int item) const { return values + stride * static_cast<std::size_t>(item); }
  Data select_columns(int first, int count) const { return {values + first, rows, count, stride}; }

  // Gaps add nothing.
  double squared_distance(int a, int b) const {
    double sum = 0;
    for (int j = 0; j < columns; ++j) {
      const double difference = row(a)[j] - row(b)[j];
      sum += difference == difference ? difference * difference : 0;
    }
    return sum;
  }
};

template <class Visit>
void for_each_tile(Items items, Visit visit) {
  for (std::size_t first = 0; first < items.size(); first += kTile) {
    visit(items.subspan(first, std::min<std::size_t>(kTile, items.size() - first)));
  }
}

// The same for the items first, first + 1, ..., last - 1.
template <class Visit>
void for_each_tile(int first, int last, Visit visit) {
  int items[kTile];
  for (; first < last; first += kTile) {
    for (int lane = 0; lane < kTile; ++lane) items[lane] = first + lane;
    visit(Items(items, std::min(kTile, last - first)));
  }
}

}  // namespace noparama
