// Rows of counts, multinomial given their totals, with symmetric Dirichlet probabilities. Densities
// lack the multinomial coefficient, which is the same in every cluster.
//
// A row with gaps has no known total, so its observed counts x are multinomial given their own sum
// t: Π p^x / P^t, with P the probability of their columns. That is the marginal of a negative
// multinomial law for the gaps, which are imputed from it to keep the family conjugate.
#include "families/count_draws.hpp"
#include "families/dirichlet.hpp"
#include "families/family_table.hpp"
#include "families/log_product.hpp"

namespace noparama {
namespace {

class Multinomial : public DirichletBlocks {
 public:
  struct Statistics : Counts {
    bool update(Row row, int sign) {
      const Eigen::Map<const Eigen::ArrayXd> counts(row, cells.size());
      const bool exact = totals[0] < 0x1p53;
      cells += sign * counts;
      totals[0] += sign * counts.sum();
      return exact;
    }
  };

  explicit Multinomial(const Settings& settings)
      : DirichletBlocks(settings), typical_total_(settings.number("total")) {}

  int columns() const { return levels(0); }
  Statistics empty_statistics() const { return {none_}; }

  double log_likelihood(const Parameters& p, Row row) const {
    return (p.log_chances * Eigen::Map<const Eigen::ArrayXd>(row, columns())).sum();
  }

  Lanes log_likelihood(const Parameters& p, const Tile& tile) const {
    Lanes sum = Lanes::Zero();
    for (int j = 0; j < columns(); ++j) sum += p.log_chances[j] * tile.columns[j];
    return sum;
  }

  static constexpr bool kImputed = true;
  void expect_gaps(bool) {}

  Lanes log_observed(const Parameters& p, const GappyTile& tile) const {
    const Eigen::ArrayXd chances = p.log_chances.exp();
    Lanes total = Lanes::Zero(), chance = Lanes::Zero();
    for (int j = 0; j < columns(); ++j) {
      total += tile.values[j];
      chance += chances[j] * tile.observed[j];
    }
    return log_likelihood(p, Tile{tile.values.data(), kTile}) - total * chance.max(1e-300).log();
  }

  // A row that is all gaps gets the typical total.
  void simulate(const Parameters& p, double* row, Rng& rng) const {
    const Eigen::ArrayXd chances = p.log_chances.exp();
    if (std::all_of(row, row + columns(), is_gap)) {
      double trials = typical_total_, rest = 1;
      for (int j = 0; j < columns(); rest -= chances[j++]) {
        const bool last = j + 1 == columns() || rest <= chances[j];
        trials -= row[j] = last ? trials : draw_binomial(trials, chances[j] / rest, rng);
      }
      return;
    }
    double total = 0, chance = 0;
    for (int j = 0; j < columns(); ++j) {
      if (!is_gap(row[j])) total += row[j], chance += chances[j];
    }
    const double intensity = total > 0 ? rng.gamma(total) / std::max(chance, 1e-200) : 0;
    for (int j = 0; j < columns(); ++j) {
      if (is_gap(row[j])) row[j] = draw_poisson(intensity * chances[j], rng);
    }
  }

  LogPower log_predictive(const Posterior& post, Row row, bool leave_out) const {
    return predictive(post, row, leave_out, columns() * concentration(0), post.totals[0]);
  }

  // A Dirichlet vector's observed part, once normalised, is Dirichlet with the same weights.
  static double log_observed_predictive(const Multinomial& family, const Posterior& post, Row row) {
    double weight = 0, held = 0;
    for (int j = 0; j < family.columns(); ++j) {
      if (!is_gap(row[j])) weight += family.concentration(0), held += post.cells[j];
    }
    const LogPower result = family.predictive(post, row, false, weight, held);
    return result.constant + std::log(result.base);
  }

 private:
  LogPower predictive(const Posterior& post, Row row, bool leave_out, double prior_weight,
                      double held) const {
    LogProduct product;
    double total = 0;
    for (int j = 0; j < columns(); ++j) {
      if (!(row[j] > 0)) continue;
      product.multiply_rising(concentration(0) + (post.cells[j] - leave_out * row[j]), row[j]);
      total += row[j];
    }
    const double weight = prior_weight + (held - leave_out * total);
    if (total > 0) product.add_log(log_gamma(weight) - log_gamma(weight + total));
    return product.power();
  }

  double typical_total_;
};

const bool has_multinomial = register_family<Multinomial>("multinomial");

}  // namespace
}  // namespace noparama
