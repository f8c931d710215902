// Independent categorical columns, each with symmetric Dirichlet probabilities. Level l of L is
// encoded as (l + ½) / L, so that no column outweighs the others in distances between rows.
#include "families/dirichlet.hpp"
#include "families/family_table.hpp"
#include "families/log_product.hpp"

namespace noparama {
namespace {

class CategoricalColumns : public DirichletBlocks {
 public:
  struct Statistics : Counts {
    const CategoricalColumns* family;

    bool update(Row row, int sign) {
      for (int j = 0; j < totals.size(); ++j) {
        if (is_gap(row[j])) continue;
        cells[family->cell(j, row[j])] += sign;
        totals[j] += sign;
      }
      return true;
    }
  };

  using DirichletBlocks::DirichletBlocks;

  int columns() const { return blocks(); }
  Statistics empty_statistics() const { return {none_, this}; }

  double log_likelihood(const Parameters& p, Row row) const {
    double sum = 0;
    for (int j = 0; j < columns(); ++j) {
      if (!is_gap(row[j])) sum += p.log_chances[cell(j, row[j])];
    }
    return sum;
  }

  Lanes log_likelihood(const Parameters& p, const Tile& tile) const {
    Lanes sum = Lanes::Zero();
    for (int j = 0; j < columns(); ++j) sum += look_up(p, j, tile.columns[j]);
    return sum;
  }

  void expect_gaps(bool gaps) { gaps_ = gaps; }
  Lanes log_observed(const Parameters& p, const GappyTile& tile) const {
    Lanes sum = Lanes::Zero();
    for (int j = 0; j < columns(); ++j) sum += look_up(p, j, tile.values[j]) * tile.observed[j];
    return sum;
  }

  void simulate(const Parameters& p, double* row, Rng& rng) const {
    for (int j = 0; j < columns(); ++j) {
      if (!is_gap(row[j])) continue;
      double rest = rng.uniform();
      int level = 0;
      while (level + 1 < levels(j) && (rest -= std::exp(block_of(p, j)[level])) > 0) ++level;
      row[j] = (level + 0.5) / levels(j);
    }
  }

  LogPower log_predictive(const Posterior& post, Row row, bool leave_out) const {
    LogProduct product;
    for (int j = 0; j < columns(); ++j) {
      if (is_gap(row[j])) continue;
      product.multiply((post.cells[cell(j, row[j])] - leave_out + concentration(j)) /
                       (post.totals[j] - leave_out + levels(j) * concentration(j)));
    }
    return product.power();
  }

  double log_ratio_bound(const Parameters& upper, const Parameters& lower, double power) const {
    double sum = 0;
    for (int j = 0; j < columns(); ++j) {
      const double most = (block_of(upper, j) - power * block_of(lower, j)).maxCoeff();
      sum += gaps_ ? std::max(most, 0.0) : most;
    }
    return sum;
  }

  double bounding_power(const Statistics& s) const {
    return bounding_power_for(parameter_size(), s.totals.minCoeff());
  }

 private:
  int cell(int j, double value) const {
    return starts_[j] + std::clamp(static_cast<int>(value * levels(j)), 0, levels(j) - 1);
  }

  // Among a few levels, selecting is faster than gathering.
  EIGEN_ALWAYS_INLINE Lanes look_up(const Parameters& p, int j, const Lanes& values) const {
    const double* const table = &p.log_chances[starts_[j]];
    const int count = levels(j);
    Lanes found = Lanes::Constant(table[0]);
    if (count > 8) {
      for (int lane = 0; lane < kTile; ++lane) found[lane] = p.log_chances[cell(j, values[lane])];
      return found;
    }
    for (int level = 1; level < count; ++level) {
      const double entry = table[level], edge = level;
      for (int lane = 0; lane < kTile; ++lane) {
        found[lane] = values[lane] * count > edge ? entry : found[lane];
      }
    }
    return found;
  }

  bool gaps_ = false;
};

const bool has_categorical = register_family<CategoricalColumns>("categorical");

}  // namespace
}  // namespace noparama
