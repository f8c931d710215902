#pragma once

#include <vector>

#include "core/data.hpp"
#include "summaries/drawn_labels.hpp"

namespace noparama {

enum class Loss { variation_of_information, binder };

// A partition that minimises the average loss to the draws, each a label for every item, by local
// search from several starts. Cluster 0 is the largest.
std::vector<int> point_estimate(std::span<const DrawnLabels> draws, int items, Loss loss);

}  // namespace noparama
