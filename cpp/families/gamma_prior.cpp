#include "families/gamma_prior.hpp"

namespace noparama {

GammaPrior::GammaPrior(const Settings& settings, const std::string& shape, const std::string& rate,
                       int size, double unit)
    : shape_(Hyperparameter::read(settings, shape)),
      unit_(unit),
      per_shape_(settings.has("per_shape")) {
  for (int j = 0; j < size; ++j) rates_.push_back(Hyperparameter::read(settings, rate, j));
}

void GammaPrior::learn(int count, double log_sum, const double* sums, Rng& rng) {
  const int size = static_cast<int>(rates_.size());
  // The shape and the rates are tightly coupled, so learnt rates are integrated out first.
  const auto log_density = [&](double log_shape) {
    if (std::abs(log_shape) > 20) return -kInfinity;
    const double shape = std::exp(log_shape), each = unit_ * shape, all = count * each;
    double sum = shape_.shape * log_shape - shape_.rate * shape + each * log_sum +
                 size * (all * std::log(unit_) - count * log_gamma(each));
    if (rates_[0].learnt()) sum += size * log_gamma(rates_[0].shape + all);
    for (int j = 0; j < size; ++j) {
      const Hyperparameter rate = rate_prior(j, shape);
      sum += rate.learnt() ? -(rate.shape + all) * std::log(rate.rate + unit_ * sums[j]) -
                                 per_shape_ * rate.shape * log_shape
                           : all * std::log(rate.value);
    }
    return sum;
  };
  if (shape_.learnt()) {
    const double width = 4 / std::sqrt(static_cast<double>(size) * count);
    shape_.value = std::exp(slice_sample(std::log(shape_.value), width, log_density, rng));
  }
  for (int j = 0; j < size; ++j) {
    Hyperparameter rate = rate_prior(j, shape_.value);
    rate.update(count * shape(), unit_ * sums[j], rng);
    rates_[j].value = rate.value;
  }
}

double GammaPrior::log_hyperprior() const {
  double sum = shape_.log_prior();
  for (int j = 0; j < std::ssize(rates_); ++j) sum += rate_prior(j, shape_.value).log_prior();
  return sum;
}

std::vector<double> GammaPrior::values() const {
  std::vector<double> result{shape_.value};
  for (const Hyperparameter& rate : rates_) result.push_back(rate.value);
  return result;
}

void GammaPrior::set_values(const double* in) {
  shape_.value = *in++;
  for (Hyperparameter& rate : rates_) rate.value = *in++;
}

Hyperparameter GammaPrior::rate_prior(int j, double shape) const {
  Hyperparameter rate = rates_[j];
  if (per_shape_) rate.rate /= shape;
  return rate;
}

}  // namespace noparama
