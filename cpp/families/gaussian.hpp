// Normal components under a normal-inverse-Wishart base: Σ ~ InvWishart(dof, scale) and
// μ | Σ ~ N(mean, Σ / kappa).
#pragma once

#include <array>

#include "families/wishart.hpp"

namespace noparama {

template <int D>
class Gaussian : public NormalKernel<D> {
 public:
  using Statistics = Moments<D>;
  using Parameters = NormalParameters<D>;
  using NormalKernel<D>::columns;

  // The predictive for a new row, or for a member once it is left out:
  // constant + exponent × log(1 + slope × |whitener (x − mean)|²).
  struct Predictive {
    bool ready = false, has_offset = false;
    double constant = 0, exponent = 0, slope = 0;
    Matrix<D> whitener;
    Vector<D> offset;  // whitener × mean, found when a tile first needs it
  };

  struct Posterior {
    Vector<D> mean;
    std::array<Predictive, 2> predictive;
    double count = 0, log_determinant = 0;
    Matrix<D> scale, whitener;
  };

  explicit Gaussian(const Settings& settings)
      : NormalKernel<D>(settings),
        mean_(read_vector<D>(settings, "mean", columns())),
        kappa_(Hyperparameter::read(settings, "kappa")),
        wishart_(settings, columns()) {}

  void draw_prior(Parameters& p, Rng& rng) const {
    wishart_.draw(p.whitener, rng);
    draw_mean(mean_, kappa_.value, p, rng);
  }

  void condition(const Statistics& s, Posterior& post) const {
    const double share = s.count / (kappa_.value + s.count);
    post.count = s.count;
    post.mean = mean_ + share * (s.mean - mean_);
    post.scale = wishart_.scale();
    this->add_scatter(s, mean_, kappa_.value * share, post.scale);
    post.whitener = post.scale;
    post.log_determinant = whiten_in_place(post.whitener);
    post.predictive[0].ready = post.predictive[1].ready = false;
  }

  double log_marginal(const Posterior& post) const {
    const double half_dof = 0.5 * (wishart_.dof() + post.count);
    return wishart_.log_normaliser() + log_multivariate_gamma(half_dof, columns()) -
           half_dof * post.log_determinant -
           0.5 * columns() * (post.count * kLogPi + std::log1p(post.count / kappa_.value));
  }

  LogPower log_predictive(Posterior& post, Row row, bool leave_out) {
    Predictive& t = post.predictive[leave_out];
    if (!t.ready) [[unlikely]] {
      prepare(post, leave_out);
    }
    const double base = 1 + t.slope * whitened_norm(t.whitener, row, post.mean);
    return {t.constant, t.exponent, std::max(base, 1e-300)};
  }

  LogPowers log_predictive(Posterior& post, const Tile& tile, bool leave_out) {
    Predictive& t = post.predictive[leave_out];
    if (!t.ready) prepare(post, leave_out);
    if (!std::exchange(t.has_offset, true)) t.offset.noalias() = t.whitener.lazyProduct(post.mean);
    const Lanes norms = whitened_norms(t.whitener, tile.columns, t.offset);
    return {t.constant, t.exponent, (1 + t.slope * norms).max(1e-300)};
  }

  void draw(const Posterior& post, Parameters& p, Rng& rng) const {
    draw_whitener(wishart_.dof() + post.count, post.whitener, p.whitener, rng);
    draw_mean(post.mean, kappa_.value + post.count, p, rng);
  }

  // The normal with the predictive's centre and scale.
  void estimate(const Posterior& post, Parameters& p) const {
    const double kappa = kappa_.value + post.count;
    const double dof = wishart_.dof() + post.count - columns() + 1;
    p.mean = post.mean;
    p.whitener = std::sqrt(dof * kappa / (kappa + 1)) * post.whitener;
    this->finish(p);
  }

  double log_prior(const Parameters& p) const {
    return wishart_.log_density(p) + p.log_root_precision +
           0.5 * (columns() * (std::log(kappa_.value) - kLogTwoPi) -
                  kappa_.value * whitened_norm(p.whitener, mean_.data(), p.mean));
  }

  bool learns() const { return kappa_.learnt() || wishart_.learns(); }

  void learn(std::span<const Parameters* const> clusters, Rng& rng) {
    double norms = 0;
    for (const Parameters* p : clusters) norms += whitened_norm(p->whitener, mean_.data(), p->mean);
    kappa_.update(0.5 * columns() * clusters.size(), 0.5 * norms, rng);
    wishart_.learn(clusters, rng);
    constants_.fill({});
  }

  double log_hyperprior() const { return kappa_.log_prior() + wishart_.log_hyperprior(); }

  // dof, the scale's diagonal, kappa.
  std::vector<double> hyperparameters() const {
    std::vector<double> values = wishart_.values();
    values.push_back(kappa_.value);
    return values;
  }

  void set_hyperparameters(Row in) {
    wishart_.set_values(in);
    kappa_.value = in[columns() + 1];
    constants_.fill({});
  }

 private:
  void draw_mean(const Vector<D>& centre, double kappa, Parameters& p, Rng& rng) const {
    p.mean = centre + this->noise(p.whitener, rng) / std::sqrt(kappa);
    this->finish(p);
  }

  // Adding a row adds the rounding variance and a rank-one term to the scale, and leaving one out
  // takes them away; so both predictives follow from this posterior, with no downdate.
  EIGEN_DONT_INLINE void prepare(Posterior& post, bool leave_out) {
    Predictive& t = post.predictive[leave_out];
    const double sign = leave_out ? -1 : 1;
    const double kappa = kappa_.value + post.count, dof = wishart_.dof() + post.count;
    double log_determinant = post.log_determinant;
    if (rounded_) {
      t.whitener = post.scale;
      t.whitener.diagonal() += sign * this->rounding_;
      log_determinant = whiten_in_place(t.whitener);
    } else {
      t.whitener = post.whitener;
    }
    t.slope = sign * kappa / (kappa_.value + (post.count + sign));
    t.exponent = -0.5 * sign * (dof + sign);
    t.constant = count_constant(static_cast<int>(post.count) - leave_out) +
                 0.5 * sign * dof * post.log_determinant + t.exponent * log_determinant;
    t.ready = true;
    t.has_offset = false;
  }

  // The part of the predictive that depends on the count alone, remembered to spare the lgammas.
  double count_constant(int count) {
    Constant& entry = constants_[static_cast<unsigned>(count) % constants_.size()];
    if (entry.count != count) {
      const double dof = wishart_.dof() + count;
      entry = {count, log_gamma(0.5 * (dof + 1)) - log_gamma(0.5 * (dof + 1 - columns())) -
                          0.5 * columns() * (kLogPi + std::log1p(1 / (kappa_.value + count)))};
    }
    return entry.value;
  }

  struct Constant {
    int count = -2;
    double value = 0;
  };

  Vector<D> mean_;
  Hyperparameter kappa_;
  InverseWishart<D> wishart_;
  bool rounded_ = this->rounding_.maxCoeff() > 0;
  std::array<Constant, 512> constants_;
};

}  // namespace noparama
