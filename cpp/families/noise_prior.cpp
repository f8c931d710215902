#include "families/noise_prior.hpp"

namespace noparama {

NoisePrior::NoisePrior(const Settings& settings)
    : shape_(Hyperparameter::read(settings, "shape")),
      rate_(Hyperparameter::read(settings, "rate")) {
  set(shape(), rate());
}

double NoisePrior::draw(double shape, double rate, Rng& rng) {
  // Under a tiny shape the draw can underflow. A component this wide explains no point anyway.
  return rate / std::max(rng.gamma(shape), 1e-100);
}

void NoisePrior::set(double shape, double rate) {
  shape_.value = shape;
  rate_.value = rate;
  log_normaliser_ = shape * std::log(rate) - log_gamma(shape);
}

// The two are strongly correlated, so a learnt rate is integrated out of the shape's update.
void NoisePrior::update(double count, double precisions, double log_precisions, Rng& rng) {
  if (shape_.learnt()) {
    const auto log_density = [&](double log_shape) {
      const double a = std::exp(log_shape), total = rate_.shape + count * a;
      const double from_rate = rate_.learnt()
                                   ? log_gamma(total) - total * std::log(rate_.rate + precisions)
                                   : count * a * std::log(rate());
      return shape_.shape * log_shape + a * (log_precisions - shape_.rate) - count * log_gamma(a) +
             from_rate;
    };
    shape_.value = std::exp(slice_sample(std::log(shape()), 2, log_density, rng));
  }
  rate_.update(count * shape(), precisions, rng);
  set(shape(), rate());
}

}  // namespace noparama
