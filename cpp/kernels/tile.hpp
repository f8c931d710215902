#pragma once

#include <vector>

#include "core/data.hpp"
#include "core/scratch.hpp"
#include "kernels/eigen.hpp"

namespace noparama {

// One value for each point of a tile.
using Lanes = Eigen::Array<double, kTile, 1>;
using LaneTable = std::vector<Lanes>;

// Written out, because compilers do not inline Eigen's loop over a whole tile.
EIGEN_ALWAYS_INLINE void add_lanes(double* __restrict sums, const Lanes& values) {
  for (int lane = 0; lane < kTile; lane += kPacket) {
    Eigen::Map<Eigen::Array<double, kPacket, 1>>(sums + lane) += values.segment<kPacket>(lane);
  }
}

// Up to kTile rows, by column. The lanes past `count` repeat the first row.
struct Tile {
  const Lanes* columns;
  int count;

  // 1 in the lanes that hold a row, 0 in the others.
  Lanes mask() const {
    Lanes result;
    for (int lane = 0; lane < kTile; ++lane) result[lane] = lane < count;
    return result;
  }
};

// The tile lives in this thread's buffer, until its next call.
Tile gather(const Data& data, Items items);

// for_each_tile for scattered rows, which asks memory for each tile's rows a tile ahead.
template <class Visit>
void for_each_tile(const Data& data, Items items, Visit visit) {
  for_each_tile(items, [&](Items tile) {
    const Items rest(tile.end(), items.end());
    for (const int next : rest.first(std::min<std::size_t>(kTile, rest.size()))) {
      Eigen::internal::prefetch(data.row(next));
      if (data.columns > 2) Eigen::internal::prefetch(data.row(next) + data.columns - 1);
    }
    visit(tile);
  });
}

// A cluster's rows, for the families whose updates need more than statistics.
struct Members {
  Data data;
  Items items;

  template <class Visit>
  void for_each(Visit visit) const {
    for_each_tile(data, items, [&](Items tile) { visit(gather(data, tile)); });
  }
};

}  // namespace noparama
