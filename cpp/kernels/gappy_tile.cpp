#include "kernels/gappy_tile.hpp"

namespace noparama {

bool has_gaps(const Data& data) {
  const bool contiguous = data.stride == static_cast<std::size_t>(data.columns);
  const std::size_t run = contiguous ? data.stride * data.rows : data.columns;
  for (int item = 0; item < (contiguous ? 1 : data.rows); ++item) {
    const double* values = data.row(item);
    std::size_t found = 0;
    for (std::size_t j = 0; j < run; ++j) found += is_gap(values[j]);
    if (found > 0) return true;
  }
  return false;
}

const GappyTile& gather_with_gaps(const Data& data, Items items) {
  GappyTile& tile = scratch<GappyTile>();
  const int d = data.columns;
  tile.values.resize(d);
  tile.observed.resize(d);
  tile.gaps.resize(d);
  for (auto& columns : tile.gaps) columns.fill(d);
  tile.most_gaps = 0;
  for (int lane = 0; lane < kTile; ++lane) {
    const double* row = data.row(items[lane < std::ssize(items) ? lane : 0]);
    int found = 0;
    for (int j = 0; j < d; ++j) {
      const bool gap = is_gap(row[j]);
      tile.values[j][lane] = gap ? 0 : row[j];
      tile.observed[j][lane] = !gap;
      tile.gaps[found][lane] = gap ? j : d;
      found += gap;
    }
    tile.observed_count[lane] = d - found;
    tile.most_gaps = std::max(tile.most_gaps, found);
  }
  return tile;
}

}  // namespace noparama
