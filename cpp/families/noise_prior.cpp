#include "families/noise_prior.hpp"

namespace noparama {

NoisePrior::NoisePrior(const Settings& settings) : precision_(settings, "shape", "rate", 1, 1) {
  refresh();
}

double NoisePrior::draw(double shape, double rate, Rng& rng) {
  // Under a tiny shape the draw can underflow. A component this wide explains no point anyway.
  return rate / std::max(rng.gamma(shape), 1e-100);
}

void NoisePrior::set_values(const double* in) {
  precision_.set_values(in);
  refresh();
}

void NoisePrior::refresh() { log_normaliser_ = shape() * std::log(rate()) - log_gamma(shape()); }

}  // namespace noparama
