#pragma once

#include <vector>

#include "core/data.hpp"
#include "core/random.hpp"
#include "core/settings.hpp"

namespace noparama {

// The rows on which an informed proposal is built. They must be chosen without looking at the
// parameters, or at how the rows in question are divided.
struct Seed {
  int anchor, companion;
};

// Statistics and parameters of every cluster, for some family. Moves see a model only through this
// interface, which they call once per point or tile, never per point and cluster. Scores are added
// to the output, so that the table of a product of families is the tables of its parts in turn.
// Calls for different clusters may run at once, except those that change the hyperparameters or
// the number of clusters and those for the predictive.
class ClusterTable {
 public:
  virtual ~ClusterTable() = default;

  // Names the rows that items refer to from now on.
  virtual void bind(Data data) = 0;
  virtual void reserve(int clusters) = 0;
  virtual int columns() const = 0;
  virtual bool conjugate() const = 0;

  // A gap is a NaN. add_scores() and the predictive of a new row integrate gaps out. So does
  // everything else, unless the column's values must be imputed for the rows that are bound.
  virtual bool imputes(int /*column*/) const { return false; }

  // Statistics. A downdate returns false when cancellation has cost it its accuracy.
  virtual void clear(int cluster) = 0;
  virtual void update(int cluster, Items items) = 0;
  virtual bool downdate(int cluster, Items items) = 0;
  virtual void merge(int cluster, int other) = 0;

  // Conjugate families only. The item counts as left out of `own`, if that is among `clusters`.
  virtual double log_marginal(int cluster) = 0;
  virtual void add_log_predictive(int item, Clusters clusters, int own, double* out) = 0;
  // The same for up to kTile items of a chain, laid out as by add_scores(). `own` has their labels.
  virtual void add_predictive_scores(Items items, Clusters clusters, Clusters own,
                                     double* scores) = 0;
  // Whether that takes a short tile as long as a full one, but is much faster for each item.
  virtual bool predicts_by_tile() const = 0;

  // Parameters.
  virtual void add_log_likelihood(int item, Clusters clusters, double* out) const = 0;
  // For up to kTile items: scores[j * kTile + lane] is that of item `lane` in clusters[j].
  virtual void add_scores(Items items, Clusters clusters, double* scores) const = 0;
  virtual void draw_prior(int cluster, Rng& rng) = 0;
  // Leaves the posterior given the members invariant; an independent draw when conjugate, in which
  // case the statistics are enough and `members` may be left empty.
  virtual void update_parameters(int cluster, Items members, Rng& rng) = 0;
  // Gives `to` the central parameters of `from`: the posterior's centre if there is a closed form.
  virtual void estimate(int to, int from) = 0;
  virtual void copy_parameters(int to, int from) = 0;
  // The cluster's factor in the joint density: its marginal if conjugate, else prior × likelihood.
  virtual double log_joint(int cluster, Items members) = 0;
  // Writes the NaN entries of `row` from their law given the others.
  virtual void simulate(int cluster, double* row, Rng& rng) const = 0;

  // An informed proposal g, and log g − log base density at the cluster's parameters.
  virtual void propose(int cluster, Seed seed, Rng& rng) = 0;
  virtual double log_proposal_ratio(int cluster, Seed seed) = 0;

  // The supremum over all x of log f(x | upper) − power × log f(x | lower), or more; and a power
  // below 1 for which it stays small between the cluster's estimate and its draws, or 0.
  virtual double log_ratio_bound(int upper, int lower, double power) const = 0;
  virtual double bounding_power(int cluster) const = 0;

  virtual bool learns() const = 0;
  virtual void update_hyperparameters(Clusters clusters, Rng& rng) = 0;
  virtual double log_hyperprior() const = 0;

  // Flat forms, for draws and saved states.
  virtual int parameter_size() const = 0;
  virtual void pack(int cluster, double* out) const = 0;
  virtual void unpack(int cluster, const double* in) = 0;
  virtual std::vector<double> hyperparameters() const = 0;
  virtual void set_hyperparameters(const double* in) = 0;

  double log_likelihood(int cluster, Items items) const;
  // The proposal mixed with the base measure, which bounds the weight base / mixture.
  void propose_safely(int cluster, Seed seed, Rng& rng);
  double log_importance_weight(int cluster, Seed seed);
};

}  // namespace noparama
