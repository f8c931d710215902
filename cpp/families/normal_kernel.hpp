#pragma once

#include "families/moments.hpp"
#include "families/normal_gaps.hpp"
#include "kernels/triangular.hpp"

namespace noparama {

template <int D>
Vector<D> read_vector(const Settings& settings, const std::string& key, int d) {
  return Eigen::Map<const Vector<D>>(settings.array(key, d).data(), d);
}

template <int D>
Matrix<D> read_symmetric(const Settings& settings, const std::string& key, int d) {
  return Eigen::Map<const Matrix<D>>(settings.array(key, std::size_t(d) * d).data(), d, d);
}

template <int D>
struct NormalParameters {
  Vector<D> mean;
  Matrix<D> whitener;
  // Derived by NormalKernel::finish().
  Vector<D> offset;
  double log_root_precision = 0, log_peak = 0;
  Matrix<> padded_precision;  // only for rows with gaps

  Ellipsoid shape() const { return {mean.data(), whitener.data(), static_cast<int>(mean.size())}; }
};

// sup over y of power |M y + shift|² / 2 − |y|² / 2, where M = lower × upper⁻¹.
template <int D>
double quadratic_excess(Matrix<D> upper, const Matrix<D>& lower, const Vector<D>& shift,
                        double power) {
  Matrix<D> map;
  invert_lower_in_place(upper);
  multiply_lower(lower, upper, map);
  Matrix<D> curvature = -power * map.transpose() * map;
  // The margin keeps rounding from passing a form that is not really concave.
  curvature.diagonal().array() += 1 - 1e-6;
  if (!cholesky_in_place(curvature)) return kInfinity;
  Vector<D> slope = power * map.transpose().lazyProduct(shift);
  solve_lower(curvature, slope);
  return 0.5 * (power * shift.squaredNorm() + slope.squaredNorm());
}

// Slow to compile, so it is done once.
extern template double quadratic_excess(Matrix<>, const Matrix<>&, const Vector<>&, double);

// The multivariate normal likelihood, for the families that differ only in their base measure.
//
// `rounding` is the variance of each column's rounding error. The log likelihood is averaged over
// that error, which adds the variance to each point's scatter and so keeps a cluster from
// collapsing onto a repeated value.
template <int D>
class NormalKernel {
 public:
  using Statistics = Moments<D>;
  using Parameters = NormalParameters<D>;

  explicit NormalKernel(const Settings& settings)
      : rounding_(Vector<D>::Zero(settings.integer("columns"))) {
    if (settings.has("rounding")) rounding_ = read_vector<D>(settings, "rounding", columns());
  }

  int columns() const { return static_cast<int>(rounding_.size()); }
  Statistics empty_statistics() const { return Statistics(columns()); }

  double log_likelihood(const Parameters& p, Row row) const {
    return p.log_peak - 0.5 * whitened_norm(p.whitener, row, p.mean);
  }

  Lanes log_likelihood(const Parameters& p, const Tile& tile) const {
    return p.log_peak - 0.5 * whitened_norms(p.whitener, tile.columns, p.offset);
  }

  static constexpr bool kImputed = true;
  void expect_gaps(bool gaps) { gaps_ = gaps; }

  Lanes log_observed(const Parameters& p, const GappyTile& tile) const {
    const Marginals found = marginals(p.mean.data(), p.padded_precision, tile);
    return p.log_peak - found.log_gap_root_precision -
           0.5 * (found.norms + (tile.observed_count - columns()) * kLogTwoPi);
  }

  // For a family whose estimate has the centre and scale of its predictive, which is normal or t.
  template <class F>
  static double log_observed_predictive(F& family, typename F::Posterior& posterior, Row row) {
    Parameters p;
    family.estimate(posterior, p);
    const double exponent = family.log_predictive(posterior, p.mean.data(), false).exponent;
    const double df = exponent == 0 ? kInfinity : -2 * exponent - family.columns();
    return log_observed_density(p.shape(), df, row);
  }

  void simulate(const Parameters& p, double* row, Rng& rng) const {
    fill_gaps(p.shape(), kInfinity, 0, row, rng);
  }

  double log_ratio_bound(const Parameters& upper, const Parameters& lower, double power) const {
    const Vector<D> shift = lower.whitener.lazyProduct(upper.mean - lower.mean);
    return upper.log_peak - power * lower.log_peak +
           quadratic_excess(upper.whitener, lower.whitener, shift, power);
  }

  // The singular values of a drawn whitener lie within about √(d / n) of the estimate's.
  double bounding_power(const Statistics& statistics) const {
    return bounding_power_for(columns(), statistics.count);
  }

  // The mean, then the lower Cholesky factor of the covariance by rows.
  int parameter_size() const { return columns() * (columns() + 3) / 2; }

  void pack(const Parameters& p, double* out) const {
    Matrix<D> factor = p.whitener;
    invert_lower_in_place(factor);
    out = std::copy_n(p.mean.data(), columns(), out);
    for (int i = 0; i < columns(); ++i) {
      for (int j = 0; j <= i; ++j) *out++ = factor(i, j);
    }
  }

  void unpack(Row in, Parameters& p) const {
    p.mean = Eigen::Map<const Vector<D>>(in, columns());
    in += columns();
    p.whitener.setZero(columns(), columns());
    for (int i = 0; i < columns(); ++i) {
      for (int j = 0; j <= i; ++j) p.whitener(i, j) = *in++;
    }
    invert_lower_in_place(p.whitener);
    finish(p);
  }

 protected:
  void finish(Parameters& p) const {
    p.offset.noalias() = p.whitener.lazyProduct(p.mean);
    p.log_root_precision = log_diagonal_product(p.whitener);
    p.log_peak = p.log_root_precision - 0.5 * columns() * kLogTwoPi;
    for (int j = 0; j < columns(); ++j) {
      if (rounding_[j] > 0) p.log_peak -= 0.5 * rounding_[j] * p.whitener.col(j).squaredNorm();
    }
    if (gaps_) padded_precision(p.shape(), p.padded_precision);
  }

  Vector<D> noise(const Matrix<D>& whitener, Rng& rng) const {
    Vector<D> y(columns());
    for (double& value : y) value = rng.normal();
    solve_lower(whitener, y);
    return y;
  }

  // Adds the statistics' scatter, rounding included, and weight × (mean − centre)(mean − centre)ᵀ.
  void add_scatter(const Statistics& s, const Vector<D>& centre, double weight,
                   Matrix<D>& sum) const {
    for (int j = 0; j < columns(); ++j) {
      const double step = weight * (s.mean[j] - centre[j]);
      for (int i = j; i < columns(); ++i)
        sum(i, j) += s.scatter(i, j) + step * (s.mean[i] - centre[i]);
      sum(j, j) += s.count * rounding_[j];
    }
  }

  Vector<D> rounding_;
  bool gaps_ = false;
};

}  // namespace noparama
