#pragma once

#include "core/state.hpp"

namespace noparama {

// A first state near the posterior's bulk. Nothing here needs to be exact.
//
// A random subsample is cut into many more pieces than it has clusters, and a short run merges
// them. The sample then grows fourfold at a time. At each size, the rows that the clusters explain
// worst may found their own, and split-merge moves find what the new rows make visible.
Snapshot fast_start(const Problem& problem, Rng rng, Workers& workers);

}  // namespace noparama
