#pragma once

#include "core/hyperparameter.hpp"
#include "families/normal_kernel.hpp"

namespace noparama {

// μ ~ N(mean, mean_variance), whatever the covariance is. A learnt mean_variance is diagonal.
template <int D>
class MeanPrior {
 public:
  // A normal law of μ.
  struct Law {
    Vector<D> mean;
    Matrix<D> factor;  // factorᵀ factor is the covariance
    double log_determinant = 0;

    Vector<D> draw(Rng& rng) const {
      Vector<D> y(mean.size());
      for (double& value : y) value = rng.normal();
      return mean + factor.transpose().lazyProduct(y);
    }
    Matrix<D> covariance() const { return factor.transpose().lazyProduct(factor); }
    double log_density(const Vector<D>& at) const {
      Matrix<D> whitener = covariance();
      whiten_in_place(whitener);
      return -0.5 *
             (mean.size() * kLogTwoPi + log_determinant + whitened_norm(whitener, at.data(), mean));
    }
  };

  MeanPrior(const Settings& settings, int d)
      : mean_(read_vector<D>(settings, "mean", d)),
        whitener_(read_symmetric<D>(settings, "mean_variance", d)) {
    if (settings.has("mean_variance_shape")) {
      for (int j = 0; j < d; ++j) {
        variances_.push_back(Hyperparameter::read(settings, "mean_variance", j));
        variances_[j].value = whitener_(j, j);
      }
    }
    refresh();
  }

  // Given `count` rows with this average, whose covariance has this whitener.
  Law given(double count, Row average, const Matrix<D>& whitener) const {
    const Matrix<D> added = count * whitener.transpose().lazyProduct(whitener);
    Law law{mean_, precision_ + added};
    law.log_determinant = -whiten_in_place(law.factor);
    const Vector<D> pull =
        added.lazyProduct(Eigen::Map<const Vector<D>>(average, mean_.size()) - mean_);
    const Vector<D> half = law.factor.lazyProduct(pull);
    law.mean += law.factor.transpose().lazyProduct(half);
    return law;
  }

  Vector<D> draw(Rng& rng) const { return given(0, mean_.data(), whitener_).draw(rng); }

  double log_density(const Vector<D>& at) const {
    return -0.5 * (mean_.size() * kLogTwoPi + log_determinant_ +
                   whitened_norm(whitener_, at.data(), mean_));
  }

  bool learns() const { return !variances_.empty(); }

  void learn(std::span<const NormalParameters<D>* const> clusters, Rng& rng) {
    std::vector<double> drawn;
    for (int j = 0; j < std::ssize(variances_); ++j) {
      double squares = 0;
      for (const auto* p : clusters) squares += square(p->mean[j] - mean_[j]);
      drawn.push_back(variances_[j].draw_variance(clusters.size(), squares, rng));
    }
    set_values(drawn.data());
  }

  double log_hyperprior() const {
    double sum = 0;
    for (const Hyperparameter& variance : variances_) sum += variance.log_prior();
    return sum;
  }

  // The diagonal of mean_variance, if it is learnt.
  void append_values(std::vector<double>& values) const {
    for (const Hyperparameter& variance : variances_) values.push_back(variance.value);
  }

  void set_values(Row in) {
    if (!learns()) return;
    for (int j = 0; j < mean_.size(); ++j) whitener_(j, j) = variances_[j].value = in[j];
    refresh();
  }

 private:
  // Expects the variance in whitener_.
  void refresh() {
    log_determinant_ = whiten_in_place(whitener_);
    precision_ = whitener_.transpose().lazyProduct(whitener_);
  }

  Vector<D> mean_;
  Matrix<D> whitener_, precision_;
  double log_determinant_ = 0;
  std::vector<Hyperparameter> variances_;
};

}  // namespace noparama
