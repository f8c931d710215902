// What a family of components must provide. docs/extending.md walks through an example.
#pragma once

#include <concepts>

#include "core/random.hpp"
#include "core/settings.hpp"
#include "kernels/gappy_tile.hpp"

namespace noparama {

using Row = const double*;

// A log density as constant + exponent × log(base). Student's t has this form, and leaving the
// logarithm to the table lets it take those of all clusters in one vector instruction.
struct LogPower {
  double constant, exponent = 0, base = 1;
};

// The same for each point of a tile.
struct LogPowers {
  double constant, exponent;
  Lanes bases;
};

// `sign` is 1 to update and −1 to downdate; false means that cancellation has cost accuracy.
// A faster `update(tile, sign)` is used if there is one.
template <class S>
concept SufficientStatistics = requires(S statistics, Row row, int sign) {
  statistics.clear();
  { statistics.update(row, sign) } -> std::same_as<bool>;
  statistics.merge(statistics);
};

// For families that read their members' rows instead.
struct NoStatistics {
  void clear() {}
  bool update(Row, int) { return true; }
  void merge(const NoStatistics&) {}
};

template <class F>
concept Family =
    SufficientStatistics<typename F::Statistics> &&
    requires(const F family, typename F::Parameters parameters, Row row, double* out, Rng rng) {
      F(Settings());
      { family.columns() } -> std::same_as<int>;
      { family.empty_statistics() } -> std::same_as<typename F::Statistics>;
      { family.log_likelihood(parameters, row) } -> std::same_as<double>;
      family.draw_prior(parameters, rng);
      family.simulate(parameters, out, rng);
      { family.parameter_size() } -> std::same_as<int>;
      family.pack(parameters, out);
      family.unpack(row, parameters);
    };

// Optional: the likelihood of a whole tile, in vector instructions.
template <class F>
concept ScoringTiles =
    requires(const F family, const typename F::Parameters parameters, Tile tile) {
      { family.log_likelihood(parameters, tile) } -> std::same_as<Lanes>;
    };

// The table recomputes a Posterior with condition() only when its statistics have changed.
template <class F>
concept Conjugate =
    Family<F> &&
    requires(F family, const typename F::Statistics statistics, typename F::Posterior posterior,
             typename F::Parameters parameters, Row row, bool leave_out, Rng rng) {
      family.condition(statistics, posterior);
      { family.log_marginal(posterior) } -> std::same_as<double>;
      { family.log_predictive(posterior, row, leave_out) } -> std::same_as<LogPower>;
      family.draw(posterior, parameters, rng);
      family.estimate(posterior, parameters);
    };

// Optional, for a Conjugate family that is not Gappy or is Imputed: the predictive of a whole tile.
template <class F>
concept PredictingTiles =
    requires(F family, typename F::Posterior posterior, Tile tile, bool leave_out) {
      { family.log_predictive(posterior, tile, leave_out) } -> std::same_as<LogPowers>;
    };

// The base and proposal densities must be normalised in the same coordinates.
template <class F>
concept Nonconjugate =
    Family<F> && requires(const F family, const typename F::Statistics statistics, Members members,
                          typename F::Parameters parameters, Row anchor, Row companion, Rng rng) {
      family.update(statistics, members, parameters, rng);
      { family.log_prior(parameters) } -> std::same_as<double>;
      family.propose(anchor, companion, parameters, rng);
      { family.log_proposal(anchor, companion, parameters) } -> std::same_as<double>;
    };

// Optional: rows with gaps (NaN), scored by the marginal density of their observed entries. Unless
// the family is Imputed, its statistics and all its functions of a row must skip gaps too.
// `expect_gaps` tells it, before it gets any parameters, whether the rows have some.
template <class F>
concept Gappy = requires(F family, const typename F::Parameters parameters, const GappyTile tile) {
  family.expect_gaps(true);
  { family.log_observed(parameters, tile) } -> std::same_as<Lanes>;
};

// For a family whose statistics need whole rows: the state fills their gaps by `simulate`. If it is
// conjugate, a static `log_observed_predictive(family, posterior, row)` serves new rows with gaps.
template <class F>
concept Imputed = Gappy<F> && F::kImputed;

// Optional: hyperparameters that can be learnt from the clusters' parameters.
template <class F>
concept Learning =
    requires(F family, std::span<const typename F::Parameters* const> clusters, Row in, Rng rng) {
      { family.learns() } -> std::same_as<bool>;
      family.learn(clusters, rng);
      { family.log_hyperprior() } -> std::same_as<double>;
      { family.hyperparameters() } -> std::same_as<std::vector<double>>;
      family.set_hyperparameters(in);
    };

// Optional, for a Learning family: a step before learn() that may also read the statistics and
// redraw the parameters.
template <class F>
concept LearningWithStatistics =
    requires(F family, std::span<const typename F::Statistics* const> statistics,
             std::span<typename F::Parameters* const> parameters,
             Rng rng) { family.learn_with_statistics(statistics, parameters, rng); };

// Optional: bounds that let the slice sampler skip points that are not in doubt.
template <class F>
concept Bounded = requires(const F family, const typename F::Statistics statistics,
                           const typename F::Parameters parameters, double power) {
  { family.log_ratio_bound(parameters, parameters, power) } -> std::same_as<double>;
  { family.bounding_power(statistics) } -> std::same_as<double>;
};

// A bounding power for draws that lie within about √(dimensions / count) of the estimate.
inline double bounding_power_for(int dimensions, double count) {
  const double spread = (std::sqrt(dimensions) + 3) / std::sqrt(count) + 0.01;
  return spread < 0.7 ? square(1 - spread) : 0;
}

}  // namespace noparama
