// y ~ N(xᵀβ, σ²), with σ² ~ InvGamma(shape, rate) and β | σ² ~ N(mean, σ² (precision × metric)⁻¹).
//
// A row is x, with a 1 for any intercept, and then y. A row whose y is a gap has likelihood 1.
// The log likelihood is averaged over y's rounding error, whose variance is `rounding`.
#include "families/family_table.hpp"
#include "families/noise_prior.hpp"
#include "families/normal_kernel.hpp"

namespace noparama {
namespace {

// The moments of the rows that have a response.
template <int D>
struct ResponseMoments {
  Moments<D> moments;

  void clear() { moments.clear(); }
  void merge(const ResponseMoments& other) { moments.merge(other.moments); }
  bool update(Row row, int sign) {
    return std::isnan(row[moments.mean.size() - 1]) || moments.update(row, sign);
  }
  bool update(const Tile& tile, int sign) {
    const int d = static_cast<int>(moments.mean.size());
    if (!std::isnan(tile.columns[d - 1].sum())) return moments.update(tile, sign);
    Vector<D> row(d);
    bool accurate = true;
    for (int lane = 0; lane < tile.count; ++lane) {
      for (int j = 0; j < d; ++j) row[j] = tile.columns[j][lane];
      accurate &= update(row.data(), sign);
    }
    return accurate;
  }
};

template <int D>
class Regression {
  static constexpr int P = D == kDynamic ? kDynamic : D - 1;

 public:
  using Statistics = ResponseMoments<D>;

  struct Parameters {
    Vector<P> coefficients;
    double variance = 1, log_peak = 0, curvature = 0;
  };

  struct Posterior {
    Vector<P> mean;
    // Of precision × metric + XᵀX.
    Matrix<P> whitener;
    double count = 0, shape = 0, rate = 0, log_determinant = 0;
    // Of the predictive for a new row and for a member; NaN until needed.
    double constants[2] = {};
  };

  explicit Regression(const Settings& settings)
      : mean_(read_vector<P>(settings, "mean", settings.integer("columns") - 1)),
        origin_(Vector<P>::Zero(terms())),
        metric_(read_symmetric<P>(settings, "metric", terms())),
        metric_whitener_(metric_),
        log_metric_determinant_(whiten_in_place(metric_whitener_)),
        precision_(Hyperparameter::read(settings, "precision")),
        noise_(settings),
        rounding_(settings.number_or("rounding", 0)) {}

  int columns() const { return terms() + 1; }
  Statistics empty_statistics() const { return {Moments<D>(columns())}; }

  double log_likelihood(const Parameters& p, Row row) const {
    if (std::isnan(row[terms()])) return 0;
    return p.log_peak - p.curvature * square(row[terms()] - fitted(p.coefficients, row));
  }

  Lanes log_likelihood(const Parameters& p, const Tile& tile) const {
    Lanes values = tile.columns[terms()];
    for (int j = 0; j < terms(); ++j) values -= p.coefficients[j] * tile.columns[j];
    for (double& value : values) {
      value = value == value ? p.log_peak - p.curvature * value * value : 0;
    }
    return values;
  }

  void simulate(const Parameters& p, double* row, Rng& rng) const {
    if (!std::isnan(row[terms()])) return;
    row[terms()] = fitted(p.coefficients, row) + std::sqrt(p.variance) * rng.normal();
  }

  void draw_prior(Parameters& p, Rng& rng) const {
    finish(noise_.draw(rng), p);
    draw_coefficients(mean_, metric_whitener_, p.variance / precision_.value, p, rng);
  }

  void condition(const Statistics& statistics, Posterior& post) const {
    const Moments<D>& s = statistics.moments;
    const int y = terms();
    const auto product = [&](int i, int j) {
      return s.scatter(i, j) + s.count * s.mean[i] * s.mean[j];
    };
    Vector<P> pull = precision_.value * metric_.lazyProduct(mean_);
    post.whitener = precision_.value * metric_;
    for (int j = 0; j < y; ++j) {
      pull[j] += product(y, j);
      for (int i = j; i < y; ++i) post.whitener(i, j) += product(i, j);
    }
    post.log_determinant = whiten_in_place(post.whitener);
    const Vector<P> whitened = post.whitener.lazyProduct(pull);
    post.mean = post.whitener.transpose().lazyProduct(whitened);

    // The residuals' own sum of squares: yᵀy − βᵀΛβ would cancel for points close to a line.
    double squares = s.scatter(y, y);
    for (int j = 0; j < y; ++j) {
      double sum = 0.5 * s.scatter(j, j) * post.mean[j] - s.scatter(y, j);
      for (int i = j + 1; i < y; ++i) sum += s.scatter(i, j) * post.mean[i];
      squares += 2 * sum * post.mean[j];
    }
    squares = std::max(squares, 0.0) +
              s.count * (square(s.mean[y] - fitted(post.mean, s.mean.data())) + rounding_);
    post.count = s.count;
    post.shape = noise_.shape() + 0.5 * s.count;
    post.rate = noise_.rate() + 0.5 * (squares + precision_.value * distance(post.mean));
    post.constants[0] = post.constants[1] = NAN;
  }

  double log_marginal(const Posterior& post) const {
    return noise_.log_normaliser() + log_gamma(post.shape) - post.shape * std::log(post.rate) +
           0.5 * (terms() * std::log(precision_.value) + log_metric_determinant_ -
                  post.log_determinant - post.count * kLogTwoPi);
  }

  // A ratio of marginals. Adding the row, or leaving it out, changes the determinant by `factor`.
  LogPower log_predictive(Posterior& post, Row row, bool leave_out) const {
    if (std::isnan(row[terms()])) return {0};
    const double sign = leave_out ? -1 : 1, shape = post.shape + 0.5 * sign;
    double& constant = post.constants[leave_out];
    if (std::isnan(constant)) {
      constant = sign * (log_gamma(shape) - log_gamma(post.shape)) -
                 0.5 * (kLogTwoPi + std::log(post.rate));
    }
    const double factor = std::max(1 + sign * whitened_norm(post.whitener, row, origin_), 1e-16);
    const double squares = square(row[terms()] - fitted(post.mean, row)) / factor + rounding_;
    const double rate = std::max(post.rate + 0.5 * sign * squares, noise_.rate());
    return {constant - 0.5 * sign * std::log(factor), -sign * shape, rate / post.rate};
  }

  void draw(const Posterior& post, Parameters& p, Rng& rng) const {
    finish(NoisePrior::draw(post.shape, post.rate, rng), p);
    draw_coefficients(post.mean, post.whitener, p.variance, p, rng);
  }

  void estimate(const Posterior& post, Parameters& p) const {
    p.coefficients = post.mean;
    finish(post.rate / post.shape * (1 + terms() / std::max(post.count, 1.0)), p);
  }

  // The coefficients, then σ.
  int parameter_size() const { return columns(); }
  void pack(const Parameters& p, double* out) const {
    *std::copy_n(p.coefficients.data(), terms(), out) = std::sqrt(p.variance);
  }
  void unpack(Row in, Parameters& p) const {
    p.coefficients = Eigen::Map<const Vector<P>>(in, terms());
    finish(square(in[terms()]), p);
    // Unpacked draws give the predictive, which is of values before rounding and integrates to 1.
    p.log_peak += p.curvature * rounding_;
  }

  bool learns() const { return noise_.learns() || precision_.learnt(); }
  void learn(std::span<const Parameters* const> clusters, Rng& rng) {
    double distances = 0;
    for (const Parameters* p : clusters) distances += distance(p->coefficients) / p->variance;
    precision_.update(0.5 * terms() * clusters.size(), 0.5 * distances, rng);
    noise_.learn(clusters, rng);
  }
  double log_hyperprior() const { return noise_.log_hyperprior() + precision_.log_prior(); }
  std::vector<double> hyperparameters() const {
    return {noise_.shape(), noise_.rate(), precision_.value};
  }
  void set_hyperparameters(Row in) {
    noise_.set_values(in);
    precision_.value = in[2];
  }

 private:
  int terms() const { return static_cast<int>(mean_.size()); }

  double fitted(const Vector<P>& coefficients, Row row) const {
    return coefficients.dot(Eigen::Map<const Vector<P>>(row, terms()));
  }

  double distance(const Vector<P>& coefficients) const {
    const Vector<P> offset = coefficients - mean_;
    return std::max(offset.dot(metric_.lazyProduct(offset)), 0.0);
  }

  void finish(double variance, Parameters& p) const {
    p.variance = variance;
    p.curvature = 0.5 / variance;
    p.log_peak = -0.5 * (kLogTwoPi + std::log(variance)) - p.curvature * rounding_;
  }

  void draw_coefficients(const Vector<P>& centre, const Matrix<P>& whitener, double variance,
                         Parameters& p, Rng& rng) const {
    Vector<P> noise(terms());
    for (double& value : noise) value = std::sqrt(variance) * rng.normal();
    p.coefficients = centre + whitener.transpose().lazyProduct(noise);
  }

  Vector<P> mean_, origin_;
  Matrix<P> metric_, metric_whitener_;
  double log_metric_determinant_;
  Hyperparameter precision_;
  NoisePrior noise_;
  double rounding_;
};

const bool has_regression = register_sized_family<Regression, 3>("regression");

}  // namespace
}  // namespace noparama
