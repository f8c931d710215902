// Independent counts x_j ~ Poisson(λ_j), with λ_j ~ Gamma(shape, rate_j). Densities lack the factor
// Π 1 / x_j!, which is the same in every cluster.
#include "families/count_draws.hpp"
#include "families/family_table.hpp"
#include "families/gamma_prior.hpp"
#include "families/log_product.hpp"

namespace noparama {
namespace {

class Poisson {
 public:
  struct Statistics {
    Eigen::ArrayXd counts, sums;

    void clear() { counts.setZero(), sums.setZero(); }
    bool update(Row row, int sign) {
      for (int j = 0; j < sums.size(); ++j) {
        counts[j] += is_gap(row[j]) ? 0 : sign;
        sums[j] += is_gap(row[j]) ? 0 : sign * row[j];
      }
      return true;
    }
    void merge(const Statistics& other) { counts += other.counts, sums += other.sums; }
  };

  struct Parameters {
    Eigen::ArrayXd log_means, means;
    double total = 0;
  };

  // For a new row or for a member: log(r + 1) and log(1 + 1 / r), with r the rate without the row.
  struct Predictive {
    bool ready = false;
    Eigen::ArrayXd log_next_rates, log_growths;
  };

  struct Posterior {
    Statistics statistics;
    Predictive predictive[2];
  };

  explicit Poisson(const Settings& settings)
      : columns_(settings.integer("columns")), prior_(settings, "shape", "rate", columns_, 1) {}

  int columns() const { return columns_; }
  Statistics empty_statistics() const {
    return {Eigen::ArrayXd::Zero(columns_), Eigen::ArrayXd::Zero(columns_)};
  }

  double log_likelihood(const Parameters& p, Row row) const {
    double sum = 0;
    for (int j = 0; j < columns_; ++j) {
      sum += is_gap(row[j]) ? 0 : row[j] * p.log_means[j] - p.means[j];
    }
    return sum;
  }

  Lanes log_likelihood(const Parameters& p, const Tile& tile) const {
    Lanes sum = Lanes::Constant(-p.total);
    for (int j = 0; j < columns_; ++j) sum += p.log_means[j] * tile.columns[j];
    return sum;
  }

  void expect_gaps(bool) {}
  Lanes log_observed(const Parameters& p, const GappyTile& tile) const {
    Lanes sum = Lanes::Zero();
    for (int j = 0; j < columns_; ++j) {
      sum += p.log_means[j] * tile.values[j] - p.means[j] * tile.observed[j];
    }
    return sum;
  }

  void simulate(const Parameters& p, double* row, Rng& rng) const {
    for (int j = 0; j < columns_; ++j) {
      if (is_gap(row[j])) row[j] = draw_poisson(p.means[j], rng);
    }
  }

  void condition(const Statistics& s, Posterior& post) const {
    post.statistics = s;
    post.predictive[0].ready = post.predictive[1].ready = false;
  }

  double log_marginal(const Posterior& post) const {
    const Statistics& s = post.statistics;
    LogProduct product;
    for (int j = 0; j < columns_; ++j) {
      product.multiply_rising(prior_.shape(), s.sums[j]);
      product.add_log(prior_.shape() * std::log(prior_.rate(j)) -
                      (prior_.shape() + s.sums[j]) * std::log(prior_.rate(j) + s.counts[j]));
    }
    return product.log();
  }

  // Negative binomial.
  LogPower log_predictive(Posterior& post, Row row, bool leave_out) const {
    Predictive& next = post.predictive[leave_out];
    if (!next.ready) prepare(post.statistics, leave_out, next);
    LogProduct product;
    for (int j = 0; j < columns_; ++j) {
      if (is_gap(row[j])) continue;
      const double shape = prior_.shape() + (post.statistics.sums[j] - leave_out * row[j]);
      product.multiply_rising(shape, row[j]);
      product.add_log(-shape * next.log_growths[j] - row[j] * next.log_next_rates[j]);
    }
    return product.power();
  }

  void draw_prior(Parameters& p, Rng& rng) const {
    set(p, [&](int j) { return rng.log_gamma_draw(prior_.shape()) - std::log(prior_.rate(j)); });
  }

  void draw(const Posterior& post, Parameters& p, Rng& rng) const {
    set(p, [&](int j) {
      return rng.log_gamma_draw(prior_.shape() + post.statistics.sums[j]) -
             std::log(prior_.rate(j) + post.statistics.counts[j]);
    });
  }

  void estimate(const Posterior& post, Parameters& p) const {
    const Statistics& s = post.statistics;
    set(p, [&](int j) {
      return std::log((prior_.shape() + s.sums[j]) / (prior_.rate(j) + s.counts[j]));
    });
  }

  bool learns() const { return prior_.learns(); }
  void learn(std::span<const Parameters* const> clusters, Rng& rng) {
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(columns_);
    double log_sum = 0;
    for (const Parameters* p : clusters) sums += p->means, log_sum += p->log_means.sum();
    prior_.learn(static_cast<int>(clusters.size()), log_sum, sums.data(), rng);
  }
  double log_hyperprior() const { return prior_.log_hyperprior(); }
  // The shape, then each column's rate.
  std::vector<double> hyperparameters() const { return prior_.values(); }
  void set_hyperparameters(Row in) { prior_.set_values(in); }

  // Each column's log λ.
  int parameter_size() const { return columns_; }
  void pack(const Parameters& p, double* out) const { std::ranges::copy(p.log_means, out); }
  void unpack(Row in, Parameters& p) const {
    set(p, [&](int j) { return in[j]; });
  }

 private:
  template <class LogMean>
  void set(Parameters& p, LogMean log_mean) const {
    p.log_means.resize(columns_);
    for (int j = 0; j < columns_; ++j) p.log_means[j] = log_mean(j);
    p.means = p.log_means.exp();
    p.total = p.means.sum();
  }

  void prepare(const Statistics& s, bool leave_out, Predictive& next) const {
    next.log_next_rates.resize(columns_);
    next.log_growths.resize(columns_);
    for (int j = 0; j < columns_; ++j) {
      const double rate = prior_.rate(j) + (s.counts[j] - leave_out);
      next.log_next_rates[j] = std::log(rate + 1);
      next.log_growths[j] = std::log1p(1 / rate);
    }
    next.ready = true;
  }

  int columns_;
  GammaPrior prior_;
};

const bool has_poisson = register_family<Poisson>("poisson");

}  // namespace
}  // namespace noparama
