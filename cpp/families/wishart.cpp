#include "families/wishart.hpp"

namespace noparama {

WishartHyperparameters::WishartHyperparameters(const Settings& settings, int d)
    : scale_values_(settings.array("scale", std::size_t(d) * d)),
      d_(d),
      excess_(Hyperparameter::read(settings, "dof")),
      per_dof_(settings.has("scale_per_dof")) {
  excess_.value -= d - 1;
  if (settings.has("dof_log_normal")) {
    log_mean_ = settings.array("dof_log_normal", 2)[0];
    log_deviation_ = settings.array("dof_log_normal")[1];
  }
  if (!settings.has("scale_shape")) return;
  for (int j = 0; j < d; ++j) {
    diagonal_.push_back(Hyperparameter::read(settings, "scale", j));
    diagonal_[j].value = scale_values_[j * (d + 1)];
  }
}

double WishartHyperparameters::log_hyperprior() const {
  double sum = log_dof_prior(excess_.value);
  for (int j = 0; j < std::ssize(diagonal_); ++j) sum += entry_prior(j, dof()).log_prior();
  return sum;
}

std::vector<double> WishartHyperparameters::values() const {
  std::vector<double> result{dof()};
  for (int j = 0; j < d_; ++j) result.push_back(scale_values_[j * (d_ + 1)]);
  return result;
}

void WishartHyperparameters::set(const double* values) {
  if (learns_dof()) excess_.value = values[0] - (d_ - 1);
  for (int j = 0; j < std::ssize(diagonal_); ++j) {
    diagonal_[j].value = scale_values_[j * (d_ + 1)] = values[j + 1];
  }
}

void WishartHyperparameters::update(int count, double log_determinants, const double* diagonals,
                                    Rng& rng) {
  // dof and scale are tightly coupled, so dof is drawn with a learnt scale integrated out.
  const auto log_density = [&](double log_excess) {
    if (std::abs(log_excess) > 20) return -kInfinity;
    const double excess = std::exp(log_excess), dof = excess + d_ - 1, shape = 0.5 * count * dof;
    double sum = log_dof_prior(excess) + log_excess + 0.5 * dof * log_determinants -
                 shape * d_ * std::numbers::ln2 - count * log_multivariate_gamma(0.5 * dof, d_);
    if (diagonal_.empty()) return sum + shape * log_scale_determinant_;
    for (int j = 0; j < d_; ++j) {
      const Hyperparameter entry = entry_prior(j, dof);
      sum += entry.shape * std::log(entry.rate) + log_gamma(entry.shape + shape) -
             (entry.shape + shape) * std::log(entry.rate + 0.5 * diagonals[j]);
    }
    return sum;
  };
  if (learns_dof()) {
    const double width = 3 / std::sqrt(static_cast<double>(d_) * count);
    excess_.value = std::exp(slice_sample(std::log(excess_.value), width, log_density, rng));
  }
  for (int j = 0; j < std::ssize(diagonal_); ++j) {
    Hyperparameter entry = entry_prior(j, dof());
    entry.update(0.5 * count * dof(), 0.5 * diagonals[j], rng);
    diagonal_[j].value = scale_values_[j * (d_ + 1)] = entry.value;
  }
}

double WishartHyperparameters::log_dof_prior(double excess) const {
  if (log_deviation_ == 0) return Hyperparameter{excess, excess_.shape, excess_.rate}.log_prior();
  const double log_excess = std::log(excess);
  return -0.5 * (square((log_excess - log_mean_) / log_deviation_) + kLogTwoPi) -
         std::log(log_deviation_) - log_excess;
}

Hyperparameter WishartHyperparameters::entry_prior(int j, double dof) const {
  Hyperparameter entry = diagonal_[j];
  if (per_dof_) entry.rate /= dof;
  return entry;
}

}  // namespace noparama
