#pragma once

#include "core/hyperparameter.hpp"
#include "families/normal_kernel.hpp"

namespace noparama {

// Draws the whitener of Σ ~ InvWishart(dof, scale) from the scale's whitener (Bartlett).
template <int D>
void draw_whitener(double dof, const Matrix<D>& scale_whitener, Matrix<D>& whitener, Rng& rng) {
  const int d = static_cast<int>(scale_whitener.rows());
  Matrix<D> bartlett = Matrix<D>::Zero(d, d);
  for (int j = 0; j < d; ++j) {
    // Under a tiny shape the draw can underflow. A component this wide explains no point anyway.
    bartlett(j, j) = std::sqrt(2 * std::max(rng.gamma(0.5 * (dof - d + 1 + j)), 1e-150));
    for (int i = j + 1; i < d; ++i) bartlett(i, j) = rng.normal();
  }
  multiply_lower(bartlett, scale_whitener, whitener);
}

// The hyperparameters of an inverse Wishart law. A learnt scale is diagonal, with a Gamma prior on
// each entry or, under "scale_per_dof", on each entry over dof. The prior of a learnt dof is on
// dof − d + 1: a Gamma, or the log-normal "dof_log_normal" (mean and deviation of the logarithm).
class WishartHyperparameters {
 public:
  WishartHyperparameters(const Settings& settings, int d);

  double dof() const { return excess_.value + d_ - 1; }
  bool learns() const { return learns_dof() || !diagonal_.empty(); }
  double log_hyperprior() const;
  // dof, then the scale's diagonal.
  std::vector<double> values() const;

 protected:
  // From the sums over `count` clusters of the log determinant and diagonal of the precision.
  void update(int count, double log_determinants, const double* diagonals, Rng& rng);
  void set(const double* values);

  std::vector<double> scale_values_;
  double log_scale_determinant_ = 0;

 private:
  bool learns_dof() const { return excess_.learnt() || log_deviation_ > 0; }
  double log_dof_prior(double excess) const;
  Hyperparameter entry_prior(int j, double dof) const;

  int d_;
  Hyperparameter excess_;
  double log_mean_ = 0, log_deviation_ = 0;
  std::vector<Hyperparameter> diagonal_;
  bool per_dof_;
};

template <int D>
class InverseWishart : public WishartHyperparameters {
 public:
  InverseWishart(const Settings& settings, int d) : WishartHyperparameters(settings, d) {
    refresh(d);
  }

  const Matrix<D>& scale() const { return scale_; }
  // The log normalising constant, without the powers of 2.
  double log_normaliser() const { return log_normaliser_; }

  void draw(Matrix<D>& whitener, Rng& rng) const { draw_whitener(dof(), whitener_, whitener, rng); }

  // Of the covariance.
  double log_density(const NormalParameters<D>& p) const {
    const auto d = scale_.rows();
    return log_normaliser_ - 0.5 * dof() * d * std::numbers::ln2 +
           (dof() + d + 1) * p.log_root_precision -
           0.5 * p.whitener.lazyProduct(scale_).cwiseProduct(p.whitener).sum();
  }

  template <class Parameters>
  void learn(std::span<const Parameters* const> clusters, Rng& rng) {
    if (!learns()) return;
    double log_determinants = 0;
    Vector<D> diagonals = Vector<D>::Zero(scale_.rows());
    for (const Parameters* p : clusters) {
      log_determinants += 2 * p->log_root_precision;
      diagonals += p->whitener.colwise().squaredNorm().transpose();
    }
    update(static_cast<int>(clusters.size()), log_determinants, diagonals.data(), rng);
    refresh(static_cast<int>(scale_.rows()));
  }

  void set_values(const double* values) {
    set(values);
    refresh(static_cast<int>(scale_.rows()));
  }

 private:
  void refresh(int d) {
    whitener_ = scale_ = Eigen::Map<const Matrix<D>>(scale_values_.data(), d, d);
    log_scale_determinant_ = whiten_in_place(whitener_);
    log_normaliser_ = 0.5 * dof() * log_scale_determinant_ - log_multivariate_gamma(0.5 * dof(), d);
  }

  Matrix<D> scale_, whitener_;
  double log_normaliser_ = 0;
};

}  // namespace noparama
