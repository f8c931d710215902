// Normal components that share one known variance, with μ ~ N(mean, mean_variance).
#include "families/family_table.hpp"
#include "families/mean_prior.hpp"

namespace noparama {
namespace {

template <int D>
class GaussianMean : public NormalKernel<D> {
 public:
  using Statistics = Moments<D>;
  using Parameters = NormalParameters<D>;
  using NormalKernel<D>::columns;

  // The predictive of a row x is normal in the residual x − mean.
  struct Predictive {
    bool ready = false;
    Matrix<D> whitener;
    double constant = 0;
  };

  struct Posterior {
    typename MeanPrior<D>::Law law;
    Predictive predictive[2];
    double log_marginal = 0;
  };

  explicit GaussianMean(const Settings& settings)
      : NormalKernel<D>(settings),
        prior_(settings, columns()),
        variance_(read_symmetric<D>(settings, "variance", columns())),
        whitener_(variance_),
        log_determinant_(whiten_in_place(whitener_)) {}

  void draw_prior(Parameters& p, Rng& rng) const { place(prior_.draw(rng), p); }

  // The marginal is prior × likelihood / posterior, at the posterior mean.
  void condition(const Statistics& s, Posterior& post) const {
    post.law = prior_.given(s.count, s.mean.data(), whitener_);
    Matrix<D> lower = Matrix<D>::Zero(columns(), columns());
    this->add_scatter(s, post.law.mean, s.count, lower);
    const Matrix<D> scatter = lower.template selfadjointView<Eigen::Lower>();
    post.log_marginal = prior_.log_density(post.law.mean) -
                        0.5 * (s.count * (columns() * kLogTwoPi + log_determinant_) +
                               whitener_.lazyProduct(scatter).cwiseProduct(whitener_).sum() -
                               columns() * kLogTwoPi - post.law.log_determinant);
    post.predictive[0].ready = post.predictive[1].ready = false;
  }

  double log_marginal(const Posterior& post) const { return post.log_marginal; }

  // With C the posterior covariance of μ, a new row's residual has covariance V + C, and a
  // member's has V − C.
  LogPower log_predictive(Posterior& post, Row row, bool leave_out) const {
    Predictive& normal = post.predictive[leave_out];
    if (!normal.ready) {
      normal.whitener = variance_ + (leave_out ? -1.0 : 1.0) * post.law.covariance();
      const double residual = whiten_in_place(normal.whitener);
      normal.constant =
          -0.5 * (columns() * kLogTwoPi + (leave_out ? 2 * log_determinant_ - residual : residual));
      normal.ready = true;
    }
    return {normal.constant - 0.5 * whitened_norm(normal.whitener, row, post.law.mean)};
  }

  void draw(const Posterior& post, Parameters& p, Rng& rng) const { place(post.law.draw(rng), p); }

  // The predictive.
  void estimate(const Posterior& post, Parameters& p) const {
    p.mean = post.law.mean;
    p.whitener = variance_ + post.law.covariance();
    whiten_in_place(p.whitener);
    this->finish(p);
  }

  bool learns() const { return prior_.learns(); }
  void learn(std::span<const Parameters* const> clusters, Rng& rng) { prior_.learn(clusters, rng); }
  double log_hyperprior() const { return prior_.log_hyperprior(); }
  void set_hyperparameters(Row in) { prior_.set_values(in); }
  std::vector<double> hyperparameters() const {
    std::vector<double> values;
    prior_.append_values(values);
    return values;
  }

 private:
  void place(const Vector<D>& mean, Parameters& p) const {
    p.mean = mean;
    p.whitener = whitener_;
    this->finish(p);
  }

  MeanPrior<D> prior_;
  Matrix<D> variance_, whitener_;
  double log_determinant_;
};

const bool has_gaussian_mean = register_sized_family<GaussianMean, 1>("gaussian_mean");

}  // namespace
}  // namespace noparama
