#include "families/axis_gaussian.hpp"

namespace noparama {
namespace {

Eigen::Map<const Eigen::ArrayXd> array_at(const double* values, int size) { return {values, size}; }

}  // namespace

AxisGaussian::AxisGaussian(const Settings& settings, int variances)
    : kappa_(Hyperparameter::read(settings, "kappa")),
      variances_(variances),
      prior_(settings, "dof", "scale", variances, 0.5) {
  const int d = settings.integer("columns");
  mean_ = array_at(settings.array("mean", d).data(), d);
  rounding_.setZero(d);
  if (settings.has("rounding")) rounding_ = array_at(settings.array("rounding", d).data(), d);
  refresh_base();
}

double AxisGaussian::log_likelihood(const Parameters& p, Row row) const {
  const auto x = array_at(row, columns());
  const auto terms = p.log_peaks - 0.5 * p.precisions * (x - p.means).square();
  return gaps_ ? (x == x).select(terms, 0.0).sum() : terms.sum();
}

Lanes AxisGaussian::log_likelihood(const Parameters& p, const Tile& tile) const {
  Lanes norms = Lanes::Zero();
  for (int j = 0; j < columns(); ++j) {
    norms += p.precisions[j] * (tile.columns[j] - p.means[j]).square();
  }
  return p.log_peaks.sum() - 0.5 * norms;
}

Lanes AxisGaussian::log_observed(const Parameters& p, const GappyTile& tile) const {
  Lanes sum = Lanes::Zero();
  for (int j = 0; j < columns(); ++j) {
    sum += tile.observed[j] *
           (p.log_peaks[j] - 0.5 * p.precisions[j] * (tile.values[j] - p.means[j]).square());
  }
  return sum;
}

void AxisGaussian::simulate(const Parameters& p, double* row, Rng& rng) const {
  for (int j = 0; j < columns(); ++j) {
    if (is_gap(row[j])) row[j] = p.means[j] + rng.normal() / std::sqrt(p.precisions[j]);
  }
}

void AxisGaussian::find_law(const Statistics& s, Law& law) const {
  law.counts = s.counts;
  law.means = mean_ + s.counts / (kappa_.value + s.counts) * (s.means - mean_);
  const auto squares =
      s.squares + s.counts * rounding_ + kappa_.value * (law.means - mean_) * (s.means - mean_);
  if (variances_ == columns()) {
    law.shapes = base_.shapes + 0.5 * s.counts;
    law.rates = base_.rates + 0.5 * squares;
  } else {
    law.shapes = base_.shapes + 0.5 * s.counts.sum();
    law.rates = base_.rates + 0.5 * squares.sum();
  }
}

double AxisGaussian::log_marginal(const Law& law) const {
  double sum = (base_.shapes * base_.rates.log() - law.shapes * law.rates.log()).sum() -
               0.5 * (law.counts * kLogTwoPi + (1 + law.counts / kappa_.value).log()).sum() -
               variances_ * log_gamma(prior_.shape());
  double term = 0;
  for (int v = 0; v < variances_; ++v) {
    if (v == 0 || law.shapes[v] != law.shapes[v - 1]) term = log_gamma(law.shapes[v]);
    sum += term;
  }
  return sum;
}

void AxisGaussian::draw(const Law& law, Parameters& p, Rng& rng) const {
  p.means.resize(columns());
  p.precisions.resize(columns());
  for (int j = 0; j < columns(); ++j) {
    // Under a tiny shape the draw can underflow. A component this wide explains no point anyway.
    p.precisions[j] = j < variances_ ? std::max(rng.gamma(law.shapes[j]) / law.rates[j], 1e-150)
                                     : p.precisions[0];
    p.means[j] =
        law.means[j] + rng.normal() / std::sqrt(p.precisions[j] * (kappa_.value + law.counts[j]));
  }
  finish(p);
}

void AxisGaussian::estimate(const Law& law, Parameters& p) const {
  p.means = law.means;
  p.precisions.resize(columns());
  for (int j = 0; j < columns(); ++j) {
    const double kappa = kappa_.value + law.counts[j];
    p.precisions[j] =
        law.shapes[variance_of(j)] * kappa / (law.rates[variance_of(j)] * (kappa + 1));
  }
  finish(p);
}

double AxisGaussian::log_ratio_bound(const Parameters& upper, const Parameters& lower,
                                     double power) const {
  double sum = 0;
  for (int j = 0; j < columns(); ++j) {
    const double tight = upper.precisions[j], loose = power * lower.precisions[j];
    if (!(loose < (1 - 1e-6) * tight)) return kInfinity;
    const double most =
        upper.log_peaks[j] - power * lower.log_peaks[j] +
        0.5 * square(upper.means[j] - lower.means[j]) * tight * loose / (tight - loose);
    sum += gaps_ ? std::max(most, 0.0) : most;
  }
  return sum;
}

void AxisGaussian::learn(std::span<const Parameters* const> clusters, Rng& rng) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(variances_);
  double norms = 0, log_sum = 0;
  for (const Parameters* p : clusters) {
    norms += (p->precisions * (p->means - mean_).square()).sum();
    sums += p->precisions.head(variances_);
    log_sum += p->precisions.head(variances_).log().sum();
  }
  kappa_.update(0.5 * columns() * clusters.size(), 0.5 * norms, rng);
  prior_.learn(static_cast<int>(clusters.size()), log_sum, sums, rng);
  refresh_base();
}

std::vector<double> AxisGaussian::hyperparameters() const {
  std::vector<double> values = prior_.values();
  values.push_back(kappa_.value);
  return values;
}

void AxisGaussian::set_hyperparameters(Row in) {
  prior_.set_values(in);
  kappa_.value = in[variances_ + 1];
  refresh_base();
}

void AxisGaussian::pack(const Parameters& p, double* out) const {
  for (int j = 0; j < columns(); ++j) {
    out[j] = p.means[j];
    out[columns() + j] = 1 / std::sqrt(p.precisions[j]);
  }
}

void AxisGaussian::unpack(Row in, Parameters& p) const {
  p.means = array_at(in, columns());
  p.precisions = array_at(in + columns(), columns()).square().inverse();
  finish(p);
}

void AxisGaussian::refresh_base() {
  base_.counts.setZero(columns());
  base_.means = mean_;
  base_.shapes.setConstant(variances_, prior_.shape());
  base_.rates.resize(variances_);
  for (int v = 0; v < variances_; ++v) base_.rates[v] = prior_.rate(v);
}

void AxisGaussian::finish(Parameters& p) const {
  p.log_peaks = 0.5 * (p.precisions.log() - kLogTwoPi - rounding_ * p.precisions);
}

}  // namespace noparama
