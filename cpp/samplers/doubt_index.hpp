// Which points could leave their cluster in a conditional sweep, without scoring them.
//
// build() fixes reference parameters f0 and a power p < 1 for each cluster. As long as
//
//   log f ≤ p log f0 + a   and   log f0 ≤ p log f + b   for every x,
//
// the odds that a point leaves are bounded by a number computed once from the references, times a
// factor common to all points that follows from a, b and the weights. Points are filed by the power
// of two above their number. A cluster that has no reference, or has strayed from it, is "loose":
// nothing is claimed about its members, or about points that can reach it.
#pragma once

#include "kernels/tile_draw.hpp"

namespace noparama {

class DoubtIndex {
 public:
  // `least_power` makes even small clusters get a reference.
  void build(State& state, std::span<const Component> components, double least_power,
             Workers& workers);
  bool built() const { return !homes_.empty(); }

  // Checks this sweep's components against the references. Returns the largest reach of a loose
  // one.
  double check(State& state, std::span<const Component> components);
  double expected_visits() const;

  // Calls visit(item, rate) for each item with probability rate, which is at least the item's
  // chance of proposing to leave. An item may be visited twice, but then first with rate 1.
  template <class Visit>
  void thin(const State& state, Rng& rng, Visit visit) {
    find_displaced(state);
    for (const int item : displaced_) visit(item, 1.0);
    for (int level = 0; level < kLevels; ++level) {
      const double rate = rate_of(level);
      rng.thin(starts_[level + 1] - starts_[level], rate,
               [&](int index) { visit(order_[starts_[level] + index], rate); });
    }
  }

  // Notes the moves that followed thin(), to spare the next call a search.
  void follow(const State& state, std::span<const Traffic> traffic);

 private:
  static constexpr int kLevels = 40;

  struct Reference {
    int cluster = kNoCluster;
    double power = 0, log_weight = 0, log_bound = 0;
  };

  double rate_of(int level) const;
  void find_displaced(const State& state);

  std::vector<Reference> references_;  // by the id of the cluster that they stand for
  std::vector<int> homes_, order_, displaced_;
  std::array<int, kLevels + 1> starts_{};
  double inflation_ = 1;
  std::uint64_t version_ = 0;
};

}  // namespace noparama
