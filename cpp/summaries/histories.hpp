#pragma once

#include <vector>

#include "core/data.hpp"
#include "summaries/drawn_labels.hpp"

namespace noparama {

// Draws of a partition, with one row for all the items that share a history of labels. A "cell" is
// one cluster of one draw.
struct Histories {
  Histories(std::span<const DrawnLabels> draws, int items);

  int rows() const { return static_cast<int>(weights.size()); }
  Items of(int row) const { return {&cells[std::size_t(row) * length], std::size_t(length)}; }

  // From a label for each row to one for each item.
  std::vector<int> expand(const std::vector<int>& labels) const;

  int length;
  std::vector<int> row_of_item, weights, cells, first_cells{0};
};

}  // namespace noparama
