#include "families/axis_gaussian.hpp"

namespace noparama {
namespace {

constexpr double kIrrelevantKappa = 1e10;

Eigen::Map<const Eigen::ArrayXd> array_at(const double* values, int size) { return {values, size}; }

}  // namespace

AxisGaussian::AxisGaussian(const Settings& settings, int variances)
    : kappa_(Hyperparameter::read(settings, "kappa")),
      selects_(settings.has("select")),
      variances_(variances),
      prior_(settings, "dof", "scale", variances, 0.5) {
  const int d = settings.integer("columns");
  mean_ = array_at(settings.array("mean", d).data(), d);
  relevant_.setOnes(d);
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
  law.means = mean_ + s.counts / (kappas_ + s.counts) * (s.means - mean_);
  const auto squares = s.squares + s.counts * rounding_ +
                       kappas_ * s.counts / (kappas_ + s.counts) * (s.means - mean_).square();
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
               0.5 * (law.counts * kLogTwoPi + (1 + law.counts / kappas_).log()).sum() -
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
        law.means[j] + rng.normal() / std::sqrt(p.precisions[j] * (kappas_[j] + law.counts[j]));
  }
  finish(p);
}

void AxisGaussian::estimate(const Law& law, Parameters& p) const {
  p.means = law.means;
  p.precisions.resize(columns());
  for (int j = 0; j < columns(); ++j) {
    const double kappa = kappas_[j] + law.counts[j];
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

// A column's relevance and its means are one block, so the means are integrated out of the odds.
void AxisGaussian::learn_with_statistics(std::span<const Statistics* const> statistics,
                                         std::span<Parameters* const> clusters, Rng& rng) {
  if (!selects_) return;
  Eigen::ArrayXd log_odds = Eigen::ArrayXd::Zero(columns());
  for (std::size_t k = 0; k < clusters.size(); ++k) {
    const Statistics& s = *statistics[k];
    const auto cost = [&](double kappa) {
      return (1 + s.counts / kappa).log() + clusters[k]->precisions * (s.means - mean_).square() *
                                                s.counts * kappa / (s.counts + kappa);
    };
    log_odds += 0.5 * (cost(kIrrelevantKappa) - cost(kappa_.value));
  }
  double count = relevant_.sum();
  for (int j = 0; j < columns(); ++j) {
    const double others = count - relevant_[j];
    const double odds_against = std::exp(-log_odds[j]) * (columns() - others) / (others + 1);
    const double relevant = rng.uniform() * (1 + odds_against) < 1;
    if (relevant == relevant_[j]) continue;
    count = others + (relevant_[j] = relevant);
    for (std::size_t k = 0; k < clusters.size(); ++k) {
      const Statistics& s = *statistics[k];
      const double kappa = kappa_of(j) + s.counts[j];
      clusters[k]->means[j] = mean_[j] + s.counts[j] / kappa * (s.means[j] - mean_[j]) +
                              rng.normal() / std::sqrt(clusters[k]->precisions[j] * kappa);
    }
  }
}

double AxisGaussian::log_hyperprior() const {
  const double sum = kappa_.log_prior() + prior_.log_hyperprior(), count = relevant_.sum();
  if (!selects_) return sum;
  return sum + log_gamma(count + 1) + log_gamma(columns() - count + 1) - log_gamma(columns() + 2);
}

void AxisGaussian::learn(std::span<const Parameters* const> clusters, Rng& rng) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(variances_);
  double norms = 0, log_sum = 0;
  for (const Parameters* p : clusters) {
    norms += (relevant_ * p->precisions * (p->means - mean_).square()).sum();
    sums += p->precisions.head(variances_);
    log_sum += p->precisions.head(variances_).log().sum();
  }
  kappa_.update(0.5 * relevant_.sum() * clusters.size(), 0.5 * norms, rng);
  prior_.learn(static_cast<int>(clusters.size()), log_sum, sums.data(), rng);
  refresh_base();
}

std::vector<double> AxisGaussian::hyperparameters() const {
  std::vector<double> values = prior_.values();
  values.push_back(kappa_.value);
  if (selects_) values.insert(values.end(), relevant_.begin(), relevant_.end());
  return values;
}

void AxisGaussian::set_hyperparameters(Row in) {
  prior_.set_values(in);
  kappa_.value = in[variances_ + 1];
  if (selects_) relevant_ = array_at(in + variances_ + 2, columns());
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

double AxisGaussian::kappa_of(int column) const {
  return relevant_[column] > 0 ? kappa_.value : kIrrelevantKappa;
}

void AxisGaussian::refresh_base() {
  kappas_.resize(columns());
  for (int j = 0; j < columns(); ++j) kappas_[j] = kappa_of(j);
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
