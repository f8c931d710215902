// Counts over partitions. Each draw is a label for every item.
#pragma once

#include <vector>

#include "core/data.hpp"
#include "core/workers.hpp"
#include "summaries/drawn_labels.hpp"

namespace noparama {

// The occupied cells of each draw's contingency table with `labels`, four numbers a cell: the
// draw, the label in `labels`, the label in the draw, and the count. Sorted by the first two.
std::vector<int> overlaps(std::span<const DrawnLabels> draws, Items labels);

// out[i * items.size() + j] = the share of draws in which items[i] and items[j] have one label.
void coclustering(std::span<const DrawnLabels> draws, Items items, double* out, Workers& workers);

}  // namespace noparama
