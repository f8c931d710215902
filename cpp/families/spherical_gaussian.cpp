// Normal components with one variance for all columns. The predictive is a multivariate t.
#include "families/axis_gaussian.hpp"
#include "families/family_table.hpp"

namespace noparama {
namespace {

class SphericalGaussian : public AxisGaussian {
 public:
  // For a new row or for a member: each column's weight in the rate, and its share of the constant.
  struct Predictive {
    bool ready = false;
    Eigen::ArrayXd weights, constants;
    double whole_row_constant = 0;
  };

  struct Posterior : Law {
    Predictive predictive[2];
  };

  explicit SphericalGaussian(const Settings& settings) : AxisGaussian(settings, 1) {}

  void condition(const Statistics& s, Posterior& post) const {
    find_law(s, post);
    post.predictive[0].ready = post.predictive[1].ready = false;
  }

  LogPower log_predictive(Posterior& post, Row row, bool leave_out) const {
    const double sign = leave_out ? -1 : 1;
    Predictive& t = post.predictive[leave_out];
    if (!t.ready) prepare(post, sign, t);
    const Eigen::Map<const Eigen::ArrayXd> x(row, columns());
    const auto squares = rounding_ + t.weights * (x - post.means).square();
    double observed = columns(), sum = squares.sum(), constant = t.whole_row_constant;
    if (is_gap(sum)) {
      observed = static_cast<double>((x == x).count());
      sum = (x == x).select(squares, 0.0).sum();
      constant = (x == x).select(t.constants, 0.0).sum() + shape_term(post, sign, observed);
    }
    return {constant, -sign * post.shapes[0] - 0.5 * observed,
            std::max(1 + 0.5 * sign * sum / post.rates[0], 1e-300)};
  }

 private:
  static double shape_term(const Posterior& post, double sign, double observed) {
    const double shape = post.shapes[0];
    return sign * (log_gamma(shape + 0.5 * sign * observed) - log_gamma(shape)) -
           0.5 * observed * std::log(post.rates[0]);
  }

  void prepare(const Posterior& post, double sign, Predictive& t) const {
    t.weights = (kappas_ + post.counts) / (kappas_ + (post.counts + sign));
    t.constants = 0.5 * (sign * t.weights.log() - kLogTwoPi);
    t.whole_row_constant = t.constants.sum() + shape_term(post, sign, columns());
    t.ready = true;
  }
};

const bool has_spherical_gaussian = register_family<SphericalGaussian>("spherical_gaussian");

}  // namespace
}  // namespace noparama
