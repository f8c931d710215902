// Normal components with a variance for each column. The predictive is a product of t densities.
#include "families/axis_gaussian.hpp"
#include "families/family_table.hpp"

namespace noparama {
namespace {

class DiagonalGaussian : public AxisGaussian {
 public:
  // For a new row or for a member, Σ constant + exponent × log(1 + slope × (x − mean)²).
  struct Predictive {
    bool ready = false, one_exponent = false;
    Eigen::ArrayXd constants, exponents, slopes;
    double constant = 0;
  };

  struct Posterior : Law {
    Predictive predictive[2];
  };

  explicit DiagonalGaussian(const Settings& settings)
      : AxisGaussian(settings, settings.integer("columns")) {}

  void condition(const Statistics& s, Posterior& post) const {
    find_law(s, post);
    post.predictive[0].ready = post.predictive[1].ready = false;
  }

  LogPower log_predictive(Posterior& post, Row row, bool leave_out) {
    Predictive& t = post.predictive[leave_out];
    if (!t.ready) prepare(post, leave_out ? -1 : 1, t);
    const Eigen::Map<const Eigen::ArrayXd> x(row, columns());
    const auto bases = 1 + t.slopes * (x - post.means).square();
    if (t.one_exponent) {
      // A gap makes the product NaN, which fails the test.
      const double product = bases.prod();
      if (product > 1e-12 && product < 1e300) return {t.constant, t.exponents[0], product};
    }
    terms_ = t.constants + t.exponents * bases.max(1e-300).log();
    return {(x == x).select(terms_, 0.0).sum()};
  }

 private:
  // A row adds half of its rounding variance and of a weighted square to a column's rate; leaving
  // it out takes them away.
  void prepare(const Posterior& post, double sign, Predictive& t) const {
    const auto kappas = kappas_ + post.counts;
    const auto next = kappas_ + (post.counts + sign);
    const auto rates = post.rates + 0.5 * sign * rounding_;
    t.slopes = 0.5 * sign * kappas / (next * rates);
    t.exponents = -sign * (post.shapes + 0.5 * sign);
    t.constants = sign * post.shapes * post.rates.log() + t.exponents * rates.log() +
                  0.5 * sign * (kappas / next).log();
    double term = 0;
    for (int j = 0; j < columns(); ++j) {
      if (j == 0 || post.counts[j] != post.counts[j - 1]) {
        term = sign * (log_gamma(post.shapes[j] + 0.5 * sign) - log_gamma(post.shapes[j]));
      }
      t.constants[j] += term - 0.5 * kLogTwoPi;
    }
    t.constant = t.constants.sum();
    t.one_exponent = post.counts.minCoeff() == post.counts.maxCoeff();
    t.ready = true;
  }

  Eigen::ArrayXd terms_;
};

const bool has_diagonal_gaussian = register_family<DiagonalGaussian>("diag_gaussian");

}  // namespace
}  // namespace noparama
