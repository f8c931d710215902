// Dahl's sequential allocation: each item joins block h with probability proportional to its join
// weight times its predictive (collapsed) or likelihood, given the blocks so far.
//
// After the first `singly` items the blocks are frozen over batches, of `batch` items at least,
// that grow with them, and the vector kernel does the scoring.
//
// From `screen` items on, and again each time the count has grown fourfold, the pass weighs the
// evidence for a split among the items so far. A split with evidence against it, or a merge with
// evidence for the split, goes on only with probability kSurvival. Both chances are part of q, so
// the move stays exact, while a hopeless proposal costs almost nothing however large its clusters.
#pragma once

#include "kernels/categorical.hpp"
#include "samplers/split_merge.hpp"

namespace noparama {

class SequentialAllocator final : public Allocator {
 public:
  explicit SequentialAllocator(const Settings& settings)
      : singly_(settings.integer("singly")),
        least_batch_(static_cast<int>(settings.number_or("batch", singly_))),
        screen_(static_cast<int>(settings.number_or("screen", 0))) {}

  double allocate(const Pass& pass) override;
  double log_q_limit(int items) const override;

 private:
  double place_one(const Pass& pass, int item);
  double place_batch(const Pass& pass);
  double log_evidence(const Pass& pass, double log_q) const;
  int checks_from(std::int64_t check, int items) const;

  const int singly_, least_batch_, screen_;
  Choice choice_;
  std::vector<int> batch_;
};

}  // namespace noparama
