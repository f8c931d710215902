// The scan that Neal's (2000) algorithms share. Each item in turn joins a cluster with weight
// (size − discount) × score, or one of m fresh clusters with weight (new weight / m) × score.
// The algorithms differ in the scores.
#pragma once

#include "core/state.hpp"
#include "kernels/categorical.hpp"

namespace noparama {

class GibbsScan : public Move {
 public:
  void apply(State& state, Context& context) final;
  // The same for some items only, which need not be assigned yet.
  void reseat(State& state, Items items, Context& context);

 protected:
  // `fresh` is m. With `keeps_singleton`, a singleton's cluster is the first of the m.
  GibbsScan(int fresh, bool keeps_singleton)
      : fresh_count_(fresh), keeps_singleton_(keeps_singleton) {}

  virtual void begin(State& state, Context& context) = 0;
  // `options` are the occupied clusters followed by the fresh ones.
  virtual void score(State& state, int item, Clusters options, double* scores, Rng& rng) = 0;
  virtual void on_birth(State&, int /*cluster*/, Rng&) {}

  struct Run {
    int staying = 0;
    bool next_leaves = false;
  };
  // May draw, for a run of the items from `first` on, whether each stays in its cluster. While they
  // do the state is unchanged, so they can be scored together. The run ends before any that leaves.
  virtual Run look_ahead(State&, int /*first*/, Clusters /*options*/, Rng&) { return {}; }
  // The recent share of items that left.
  double restlessness() const { return restlessness_; }
  // Of each fresh cluster, for an item that is no singleton.
  double fresh_weight() const { return fresh_weights_[0]; }

 private:
  template <class Visits>
  void scan(State& state, int items, Context& context, Visits visits);
  bool visit(State& state, int item, bool must_leave, Rng& rng);
  void list_options(State& state);

  const int fresh_count_;
  const bool keeps_singleton_;
  std::vector<int> fresh_, options_;
  // Of each fresh cluster, when the item is not and when it is a singleton.
  double fresh_weights_[2] = {};
  double restlessness_ = 0.1;
  Choice choice_;
};

}  // namespace noparama
