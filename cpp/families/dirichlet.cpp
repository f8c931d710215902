#include "families/dirichlet.hpp"

#include "families/log_product.hpp"

namespace noparama {

DirichletBlocks::DirichletBlocks(const Settings& settings) {
  for (const double size : settings.array("levels")) {
    starts_.push_back(starts_.back() + static_cast<int>(size));
    concentrations_.push_back(Hyperparameter::read(settings, "concentration", blocks()));
  }
  none_ = {Eigen::ArrayXd::Zero(parameter_size()), Eigen::ArrayXd::Zero(blocks())};
}

double DirichletBlocks::log_marginal(const Posterior& post) const {
  LogProduct above, below;
  for (int b = 0; b < blocks(); ++b) {
    for (int cell = starts_[b]; cell < starts_[b + 1]; ++cell) {
      above.multiply_rising(concentration(b), post.cells[cell]);
    }
    below.multiply_rising(levels(b) * concentration(b), post.totals[b]);
  }
  return above.log() - below.log();
}

void DirichletBlocks::draw(const Posterior& post, Parameters& p, Rng& rng) const {
  p.log_chances.resize(parameter_size());
  for (int b = 0; b < blocks(); ++b) {
    for (int cell = starts_[b]; cell < starts_[b + 1]; ++cell) {
      p.log_chances[cell] = rng.log_gamma_draw(concentration(b) + post.cells[cell]);
    }
    auto block = p.log_chances.segment(starts_[b], levels(b));
    block -= block.maxCoeff();
    block -= std::log(block.exp().sum());
  }
}

void DirichletBlocks::estimate(const Posterior& post, Parameters& p) const {
  p.log_chances.resize(parameter_size());
  for (int b = 0; b < blocks(); ++b) {
    p.log_chances.segment(starts_[b], levels(b)) =
        (post.cells.segment(starts_[b], levels(b)) + concentration(b)) /
        (post.totals[b] + levels(b) * concentration(b));
  }
  p.log_chances = p.log_chances.log();
}

void DirichletBlocks::learn(std::span<const Parameters* const> clusters, Rng& rng) {
  const auto count = static_cast<double>(clusters.size());
  for (int b = 0; b < blocks(); ++b) {
    double log_sum = 0;
    for (const Parameters* p : clusters) log_sum += block_of(*p, b).sum();
    Hyperparameter& weight = concentrations_[b];
    const auto log_density = [&](double log_value) {
      if (std::abs(log_value) > 20) return -kInfinity;
      const double value = std::exp(log_value);
      return weight.shape * log_value + value * (log_sum - weight.rate) +
             count * (log_gamma(levels(b) * value) - levels(b) * log_gamma(value));
    };
    const double width = 4 / std::sqrt(count * levels(b));
    weight.value = std::exp(slice_sample(std::log(weight.value), width, log_density, rng));
  }
}

double DirichletBlocks::log_hyperprior() const {
  double sum = 0;
  for (const Hyperparameter& weight : concentrations_) sum += weight.log_prior();
  return sum;
}

std::vector<double> DirichletBlocks::hyperparameters() const {
  std::vector<double> values;
  for (const Hyperparameter& weight : concentrations_) values.push_back(weight.value);
  return values;
}

void DirichletBlocks::set_hyperparameters(Row in) {
  for (Hyperparameter& weight : concentrations_) weight.value = *in++;
}

}  // namespace noparama
