// Keeps values in the gaps that a family cannot integrate out, so that moves see complete rows.
//
// A label drawn given imputed values would hardly ever leave the cluster that they came from. So
// redraw() moves each incomplete row's label and gaps as one block, given the parameters: the label
// by the marginal density f of the observed entries, then the gaps given the label.
//
//   1. A row that is not alone joins an occupied cluster ∝ (size without it − discount) f.
//   2. A row that is alone may join a cluster, and any other may start one from the base measure.
//      The partition prior proposes, so R is the ratio of f (Neal 2000, algorithm 5).
#pragma once

#include "core/state.hpp"

namespace noparama {

class Imputer {
 public:
  // Null if the state's table needs no gap filled.
  static std::unique_ptr<Imputer> make(State& state, const Settings& family);
  Imputer(State& state, const Settings& family, std::vector<int> columns);

  // One of these gives the gaps their first values, and binds the table to the completed rows.
  void start_from_parameters(Items labels, Rng& rng);
  void start_from_arrivals(std::span<const Traffic> traffic);
  void start_from_averages();
  bool started() const { return started_; }

  void redraw(Context& context);

 private:
  void start();
  void mirror(int cluster);
  void draw_labels(Context& context);
  void draw_gaps(Rng& rng);
  bool try_birth_or_death(int item, Rng& rng);
  void fill(int item, int cluster, Rng& rng);
  double* completed_row(int item) { return &completed_[item * row_.size()]; }

  State& state_;
  const std::vector<int> columns_;
  // Holds the same parameters as the state's table, but is bound to the rows with their gaps.
  const std::unique_ptr<ClusterTable> observed_;
  // The incomplete rows, by their number of gaps so that a tile's rows take equal work.
  std::vector<int> items_, destinations_;
  std::vector<double> completed_, row_, packed_;
  std::vector<std::vector<int>> by_cluster_;
  Traffic traffic_;
  bool started_ = false;
};

}  // namespace noparama
