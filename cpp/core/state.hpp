#pragma once

#include "core/cluster_table.hpp"
#include "core/context.hpp"
#include "core/membership.hpp"
#include "core/partition_prior.hpp"

namespace noparama {

class Imputer;

// A mixture to be fitted.
struct Problem {
  Data data;
  Settings family, prior;
};

// A state without anything that can be derived from it, or, like imputed values, drawn given it.
struct Snapshot {
  std::vector<int> labels;              // 0 to K − 1
  std::vector<double> parameters;       // K packed rows; empty means "draw them"
  std::vector<double> hyperparameters;  // α, then the family's; empty means "as in the settings"
};

// The partition with its clusters' statistics and parameters, which it keeps in step.
// A cluster is open (an id with a place in the table) before it is occupied. Moves use open, empty
// clusters as scratch space, and close them again; one that loses its last member closes itself.
class State {
 public:
  // With no item assigned.
  State(const Problem& problem, std::span<const double> hyperparameters);
  State(const Problem& problem, const Snapshot& snapshot, Context& context);
  ~State();

  // The rows as they were given, with their gaps.
  const Data& data() const { return data_; }
  int items() const { return data_.rows; }
  ClusterTable& table() { return *table_; }
  PartitionPrior& prior() { return *prior_; }

  Clusters clusters() const { return occupied_; }
  int cluster_count() const { return static_cast<int>(occupied_.size()); }
  // Every id that was ever open is below this.
  int id_limit() const { return static_cast<int>(rank_.size()); }
  int size(int cluster) const { return membership_.size(cluster); }
  // The position of an occupied cluster in clusters().
  int rank(int cluster) const { return rank_[cluster]; }
  int label(int item) const { return membership_.labels()[item]; }
  const std::vector<int>& labels() const { return membership_.labels(); }
  Items members(int cluster) { return membership_.members(cluster); }
  // Member lists are built on demand by one thread, unless this has all threads do it.
  void list_members(Workers& workers) { membership_.list_members(workers); }
  // Swaps a random later member into `position` and returns it: one step of a lazy shuffle.
  int shuffle_member(int cluster, int position, Rng& rng);
  // Whether the table sees values of this item that are redrawn from sweep to sweep.
  bool is_imputed(int item) const;
  // Whether work on each cluster's parameters is worth sharing between threads.
  bool has_many_parameters() const {
    return std::int64_t{table_->parameter_size()} * cluster_count() > 500;
  }

  int open();
  void close_if_empty(int cluster);
  void assign(int cluster, int item);
  void retract(int item);
  // Assign and retract for many items at once. Returns how many moved.
  int relocate(std::span<const Traffic> traffic, Workers& workers);
  // Replaces the clusters `before` by `after`, where after[h] gets blocks[h].
  void regroup(Clusters before, Clusters after, std::span<const std::vector<int>> blocks);

  // A collapsed move forgets the parameters; a move that conditions on them requires them first.
  void forget_parameters() { has_parameters_ = has_parameters_ && !table_->conjugate(); }
  void require_parameters(Context& context);
  // Draws any that are missing for the record only, so that recording cannot steer the chain.
  void pack_parameters(Context& context, std::vector<double>& out);
  // Everything but the partition, given the partition; then imputed values with their rows' labels.
  void update_given_partition(Context& context);

  double log_joint();
  std::vector<double> hyperparameters() const;
  // Numbers the clusters in the order of clusters().
  template <class Label>
  void write_labels(Label* out, Workers& workers) const {
    const Chunks chunks(items(), 8 * kSpreadItems);
    workers.run(chunks.count(), true, [&](int chunk) {
      const int first = chunks.first(chunk), *const all = labels().data();
      std::transform(
          all + first, all + chunks.last(chunk), out + first,
          [ranks = rank_.data()](int cluster) { return static_cast<Label>(ranks[cluster]); });
    });
  }
  Snapshot snapshot(Context& context);

 private:
  friend Imputer;

  bool stores_parameters() const { return imputer_ || !table_->conjugate(); }
  void update_parameters(Context& context);
  void recompute(int cluster);
  void settle(int cluster);

  Data data_;
  Membership membership_;
  std::unique_ptr<ClusterTable> table_;
  std::unique_ptr<PartitionPrior> prior_;
  std::unique_ptr<Imputer> imputer_;
  std::vector<int> occupied_, rank_;
  bool has_parameters_ = true;
};

// A Markov transition that leaves the posterior invariant.
class Move {
 public:
  virtual ~Move() = default;
  virtual void apply(State& state, Context& context) = 0;
};

}  // namespace noparama
