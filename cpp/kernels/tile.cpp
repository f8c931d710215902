#include "kernels/tile.hpp"

namespace noparama {

Tile gather(const Data& data, Items items) {
  thread_local LaneTable buffer;
  const int width = data.columns, count = static_cast<int>(items.size());
  if (std::ssize(buffer) < width) buffer.resize(width);
  Lanes* const columns = buffer.data();
  const double* rows[kTile];
  for (int lane = 0; lane < kTile; ++lane) rows[lane] = data.row(items[lane < count ? lane : 0]);
  for (int j = 0; j < width; ++j) {
    for (int lane = 0; lane < kTile; ++lane) columns[j][lane] = rows[lane][j];
  }
  return {columns, count};
}

}  // namespace noparama
