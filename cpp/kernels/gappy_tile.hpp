#pragma once

#include <array>

#include "kernels/tile.hpp"

namespace noparama {

inline bool is_gap(double value) { return value != value; }
bool has_gaps(const Data& data);

// A tile whose rows may lack entries.
struct GappyTile {
  LaneTable values;    // 0 in a gap
  LaneTable observed;  // 1, or 0 in a gap
  Lanes observed_count;
  // gaps[a][lane] is the column of that row's gap number a, or the number of columns if it has no
  // more. The first `most_gaps` are in use.
  std::vector<std::array<int, kTile>> gaps;
  int most_gaps = 0;
};

// The tile lives in this thread's buffer, until its next call.
const GappyTile& gather_with_gaps(const Data& data, Items items);

}  // namespace noparama
