#pragma once

#include "core/hyperparameter.hpp"

namespace noparama {

// Each cluster has positive values v_j ~ Gamma(unit × shape, unit × rate_j). The shape and the
// rates may be learnt; under "per_shape", a rate's prior is that of rate_j / shape.
class GammaPrior {
 public:
  GammaPrior(const Settings& settings, const std::string& shape, const std::string& rate, int size,
             double unit);

  double shape() const { return unit_ * shape_.value; }
  double rate(int j) const { return unit_ * rates_[j].value; }

  bool learns() const { return shape_.learnt() || rates_[0].learnt(); }
  // From the number of clusters, the sum of all log v, and each j's sum of v.
  void learn(int count, double log_sum, const double* sums, Rng& rng);
  double log_hyperprior() const;
  // The shape, then the rates, both without the unit.
  std::vector<double> values() const;
  void set_values(const double* in);

 private:
  Hyperparameter rate_prior(int j, double shape) const;

  Hyperparameter shape_;
  std::vector<Hyperparameter> rates_;
  double unit_;
  bool per_shape_;
};

}  // namespace noparama
