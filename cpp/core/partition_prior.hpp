#pragma once

#include <vector>

#include "core/hyperparameter.hpp"

namespace noparama {

// A Gibbs-type prior: P(partition) = V(K) Π Γ(size − discount) / Γ(1 − discount), for K clusters.
class PartitionPrior {
 public:
  virtual ~PartitionPrior() = default;

  double discount() const { return discount_; }
  double join_weight(int size) const { return size - discount_; }
  double log_block(int size) const { return log_gamma(size - discount_) - log_singleton_; }

  // V(K + 1) / V(K): the weight of a new cluster beside `clusters` others.
  virtual double new_weight(int clusters) = 0;
  virtual double log_count(int clusters) = 0;
  // The α of the stick-breaking law v_j ~ Beta(1 − discount, α + j discount), given the partition.
  virtual double draw_concentration(int clusters, Rng& rng) = 0;
  // The most clusters that have any probability.
  virtual int capacity() const { return items_; }

  virtual void update(int /*clusters*/, Rng&) {}
  Hyperparameter alpha;

 protected:
  PartitionPrior(const Settings& settings, double discount)
      : items_(settings.integer("items")),
        discount_(discount),
        log_singleton_(log_gamma(1 - discount)) {}

  const int items_;
  const double discount_, log_singleton_;
};

// log V(K) of a mixture of finite mixtures is the log-sum of these terms, one for each number of
// components from K on; normalised, they are the posterior of that number.
std::vector<double> log_component_terms(const Settings& finite_mixture, int clusters);

}  // namespace noparama
