// Student's t components with `df` degrees of freedom, under Gaussian's base measure. A row is
// N(μ, Σ / w) with w ~ Gamma(df / 2, df / 2). Labels are drawn with w integrated out; a parameter
// update draws each member's w, given which the base measure is conjugate.
#include "families/family_table.hpp"
#include "families/gaussian.hpp"

namespace noparama {
namespace {

template <int D>
class StudentT : private Gaussian<D> {
  using Normal = Gaussian<D>;

 public:
  using Statistics = NoStatistics;
  using Parameters = typename Normal::Parameters;
  using Normal::columns, Normal::draw_prior, Normal::log_prior, Normal::kImputed,
      Normal::expect_gaps, Normal::parameter_size, Normal::pack, Normal::unpack, Normal::learns,
      Normal::learn, Normal::log_hyperprior, Normal::hyperparameters, Normal::set_hyperparameters;

  explicit StudentT(const Settings& settings) : Normal(settings), df_(settings.number("df")) {
    for (int d = 0; d <= columns(); ++d) log_peaks_.push_back(log_t_peak(df_, d));
  }

  Statistics empty_statistics() const { return {}; }

  double log_likelihood(const Parameters& p, Row row) const {
    const double norm = whitened_norm(p.whitener, row, p.mean) + rounding_norm(p);
    return log_peaks_.back() + p.log_root_precision -
           0.5 * (df_ + columns()) * std::log(1 + norm / df_);
  }

  Lanes log_likelihood(const Parameters& p, const Tile& tile) const {
    return log_peaks_.back() + p.log_root_precision -
           0.5 * (df_ + columns()) * (1 + norms(p, tile) * (1 / df_)).log();
  }

  Lanes log_observed(const Parameters& p, const GappyTile& tile) const {
    const Marginals found = marginals(p.mean.data(), p.padded_precision, tile);
    const Lanes peaks = tile.observed_count.unaryExpr(
        [&](double count) { return log_peaks_[static_cast<int>(count)]; });
    return peaks + p.log_root_precision - found.log_gap_root_precision -
           0.5 * (df_ + tile.observed_count) * (1 + (found.norms + rounding_norm(p)) / df_).log();
  }

  void simulate(const Parameters& p, double* row, Rng& rng) const {
    fill_gaps(p.shape(), df_, rounding_norm(p), row, rng);
  }

  void update(const Statistics&, Members members, Parameters& p, Rng& rng) const {
    Moments<D> weighted(columns());
    members.for_each([&](const Tile& tile) {
      Lanes weights = Lanes::Zero();
      for (int lane = 0; lane < tile.count; ++lane) {
        weights[lane] = rng.gamma(0.5 * (df_ + columns()));
      }
      weighted.add(tile, 2 * weights / (df_ + norms(p, tile)));
    });
    // Σ counts the members, but μ their weights.
    typename Normal::Posterior post;
    Normal::condition(weighted, post);
    post.count = static_cast<double>(members.items.size());
    Normal::draw(post, p, rng);
    const double kappa = hyperparameters()[columns() + 1];
    p.mean = post.mean +
             (p.mean - post.mean) * std::sqrt((kappa + post.count) / (kappa + weighted.count));
    this->finish(p);
  }

  // The posterior that the anchor would give if it were normal.
  void propose(Row anchor, Row, Parameters& p, Rng& rng) const {
    Normal::draw(given(anchor), p, rng);
  }

  double log_proposal(Row anchor, Row, const Parameters& p) const {
    return log_prior(p) + Normal::log_likelihood(p, anchor) - Normal::log_marginal(given(anchor));
  }

 private:
  // What rounding adds, on average, to a row's squared distance.
  double rounding_norm(const Parameters& p) const {
    return std::max(0.0, 2 * (p.log_root_precision - p.log_peak) - columns() * kLogTwoPi);
  }

  Lanes norms(const Parameters& p, const Tile& tile) const {
    return whitened_norms(p.whitener, tile.columns, p.offset) + rounding_norm(p);
  }

  typename Normal::Posterior given(Row anchor) const {
    Moments<D> single(columns());
    single.update(anchor, 1);
    typename Normal::Posterior post;
    Normal::condition(single, post);
    return post;
  }

  double df_;
  std::vector<double> log_peaks_;  // by the number of observed entries
};

const bool has_student_t = register_sized_family<StudentT, 1, 2>("student_t");

}  // namespace
}  // namespace noparama
