// Which points could leave their cluster in a sweep of the slice sampler, without scoring them.
//
// build() fixes reference parameters f0 and a power p < 1 for each cluster. As long as
//
//   log f ≤ p log f0 + a   and   log f0 ≤ p log f + b   for every x,
//
// the odds that a point leaves are bounded by a number computed once from the references, times a
// factor common to all points that follows from a, b and the weights. Points are filed by the power
// of two above their number, and each file is thinned at that rate.
//
// A cluster that has no reference, or has strayed from it, is "loose". The bound does not cover its
// members, points that have moved since they were filed, or points with a slice low enough to reach
// a loose or new component: those are always picked. The last kind can be screened: scoring the
// loose and new components alone completes the bound, which shows that most of them stay.
#pragma once

#include "kernels/tile_draw.hpp"

namespace noparama {

// Points to score, with their labels, and their slices and uniforms by tile.
struct Visits {
  std::vector<int> items, labels;
  LaneTable slices, uniforms;
  // The range of those that were picked only for their low slices.
  int first_low = 0, last_low = 0;
};

class DoubtIndex {
 public:
  // `least_power` makes even small clusters get a reference.
  void build(State& state, std::span<const Component> components, double least_power,
             Workers& workers);
  bool built() const { return !homes_.empty(); }

  // About how many points will be picked, for their doubt and for their low slices.
  struct Forecast {
    double doubtful, low;
    int loose_clusters;
  };

  // Checks this sweep's components against the references; no new one will reach beyond
  // `new_reach`.
  Forecast check(State& state, std::span<const Component> components, double new_reach,
                 Workers& workers);

  // Picks from one of Chunks(items). Returns the least slice, or else a number that is below every
  // slice and above every new component's reach. `reaches` are by cluster id.
  double pick(const State& state, int chunk, std::span<const double> reaches, Rng rng,
              Visits& visits);
  // Drops low picks whose uniforms are too large for them to leave. It changes no outcome.
  // The components must come by falling reach.
  void screen(State& state, std::span<const Component> components, Visits& visits) const;

 private:
  static constexpr int kLevels = 32;

  struct Reference {
    int cluster = kNoCluster;
    int position = 0;  // in originals_ and stand_ins_
    double power = 0, log_weight = 0, log_bound = 0;
    // How far, in nats, this sweep's weighted density can lie above and below the bounds.
    double gain = 0, loss = 0;
    double log_weight_now = 0;
  };

  // A chunk's part of order_, and how many of its points were last found outside the bound.
  struct Shelf {
    std::array<int, kLevels + 1> starts{};
    int uncovered = 0;
  };

  Lanes bound_odds(State& state, Items items, LaneTable& scores) const;
  void file(State& state, int first, int last, Shelf& shelf);
  void release(int cluster);
  bool covers(int cluster) const;
  void set_rates(double inflation);

  std::vector<Reference> references_;  // by the id of the cluster that they stand for
  std::vector<int> originals_, stand_ins_;
  // The cluster in which an item's bound holds, or none.
  std::vector<int> homes_;
  std::vector<int> order_;
  std::vector<std::uint8_t> levels_;
  std::vector<Shelf> shelves_;
  std::array<double, kLevels> rates_{}, hazards_{};
  double low_slice_ = 0, least_reach_ = 1;
};

}  // namespace noparama
