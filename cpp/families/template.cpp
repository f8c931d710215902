// Shifted copies of the reference points r_1 … r_M: f(y) = (1 / M) Σ N(y; shift + r_l, σ² I).
#include "families/family_table.hpp"
#include "families/placed_shape.hpp"
#include "kernels/point_cloud.hpp"

namespace noparama {
namespace {

using Point = PointCloud::Point;

struct TemplateParameters {
  Point shift{};
  double variance = 0;
  // Derived; the peak is that of one coordinate.
  double sd = 1, curvature = 0, log_peak = 0;
};

class Template : public PlacedShape<TemplateParameters> {
 public:
  using Parameters = TemplateParameters;

  explicit Template(const Settings& settings)
      : PlacedShape(settings),
        columns_(settings.integer("columns")),
        cloud_(settings.array("points"), columns_),
        log_size_(std::log(cloud_.size())) {}

  int columns() const { return columns_; }

  // There is none for a tile: the vector lanes run across the reference points instead.
  double log_likelihood(const Parameters& p, Row row) const {
    const int count = observed(row);
    if (count == 0) return 0;
    return count * p.log_peak - log_size_ + cloud_.log_sum(unshifted(p, row), p.curvature);
  }

  void simulate(const Parameters& p, double* row, Rng& rng) const {
    const Point source = observed(row) == 0 ? any_point(rng) : draw_source(p, row, rng);
    for (int j = 0; j < columns_; ++j) {
      if (std::isnan(row[j])) row[j] = p.shift[j] + source[j] + p.sd * rng.normal();
    }
  }

  void draw_prior(Parameters& p, Rng& rng) const {
    finish(draw_variance(rng), p);
    const double scale = draw_place_scale(rng);
    for (int j = 0; j < columns_; ++j) p.shift[j] = scale * rng.normal();
  }

  double log_prior(const Parameters& p) const {
    return log_variance_prior(p.variance) + log_shift_prior(p.shift);
  }

  // The anchor less a noisy reference point, whose density is the anchor's likelihood.
  void propose(Row anchor, Row, Parameters& p, Rng& rng) const {
    if (observed(anchor) < columns_) return draw_prior(p, rng);
    finish(draw_variance(rng), p);
    place_on(anchor, p, rng);
  }

  double log_proposal(Row anchor, Row, const Parameters& p) const {
    if (observed(anchor) < columns_) return log_prior(p);
    return log_variance_prior(p.variance) + log_likelihood(p, anchor);
  }

  void update(const Statistics&, Members members, Parameters& p, Rng& rng) const {
    if (members.items.size() <= kFew) jump(members, p, rng);
    update_given_sources(members, p, rng);
  }

  // The shift, then PlacedShape's v.
  int parameter_size() const { return columns_ + 1; }
  void pack(const Parameters& p, double* out) const {
    *std::copy_n(p.shift.begin(), columns_, out) = p.variance;
  }
  void unpack(Row in, Parameters& p) const {
    std::copy_n(in, columns_, p.shift.begin());
    finish(in[columns_], p);
  }

 private:
  // Up to this many members can fit the reference in several ways.
  static constexpr int kFew = 16, kJumps = 16;

  // Metropolis-Hastings steps to shifts that put a random member on the reference. The proposal
  // cancels that member's likelihood.
  void jump(Members members, Parameters& p, Rng& rng) const {
    const int anchor = members.items[rng.below(members.items.size())];
    if (observed(members.data.row(anchor)) < columns_) return;
    const auto log_weight = [&](const Parameters& q) {
      double sum = log_shift_prior(q.shift);
      for (const int item : members.items) {
        if (item != anchor) sum += log_likelihood(q, members.data.row(item));
      }
      return sum;
    };
    double current = log_weight(p);
    for (int attempt = 0; attempt < kJumps; attempt += members.items.size()) {
      Parameters trial = p;
      place_on(members.data.row(anchor), trial, rng);
      const double proposed = log_weight(trial);
      if (std::log(rng.uniform()) < proposed - current) p = trial, current = proposed;
    }
  }

  // Draws the reference point behind each member, given which the members are normal.
  void update_given_sources(Members members, Parameters& p, Rng& rng) const {
    Point counts{}, sums{};
    double squares = 0;
    for (const int item : members.items) {
      const Row row = members.data.row(item);
      if (observed(row) == 0) continue;
      const Point source = draw_source(p, row, rng);
      for (int j = 0; j < columns_; ++j) {
        const double error = row[j] - p.shift[j] - source[j];
        if (!std::isnan(error)) counts[j] += 1, sums[j] += error, squares += error * error;
      }
    }
    for (int j = 0; j < columns_; ++j) {
      const auto more_squares = [&](double step) {
        return step * (counts[j] * step - 2 * sums[j]);
      };
      const auto log_density = [&](double step) {
        Point shift = p.shift;
        shift[j] += step;
        return log_shift_prior(shift) - p.curvature * more_squares(step);
      };
      const double width = counts[j] > 0 ? 4 * p.sd / std::sqrt(counts[j]) : 2;
      const double step = slice_sample(0, width, log_density, rng);
      p.shift[j] += step;
      squares = std::max(squares + more_squares(step), 0.0);
    }
    const double count = counts[0] + counts[1] + counts[2];
    const auto log_likelihood = [&](double variance) {
      const double total = total_variance(variance);
      return -0.5 * (count * std::log(total) + squares / total);
    };
    finish(update_variance(p.variance, count, log_likelihood, rng), p);
  }

  int observed(Row row) const {
    return static_cast<int>(std::count_if(row, row + columns_, [](double x) { return x == x; }));
  }

  Point unshifted(const Parameters& p, Row row) const {
    Point point{};
    for (int j = 0; j < columns_; ++j) point[j] = row[j] - p.shift[j];
    return point;
  }

  Point any_point(Rng& rng) const { return cloud_.point(rng.below(cloud_.size())); }

  Point draw_source(const Parameters& p, Row row, Rng& rng) const {
    return cloud_.draw(unshifted(p, row), p.curvature, rng.uniform());
  }

  void place_on(Row anchor, Parameters& p, Rng& rng) const {
    const Point source = any_point(rng);
    for (int j = 0; j < columns_; ++j) p.shift[j] = anchor[j] - source[j] + p.sd * rng.normal();
  }

  double log_shift_prior(const Point& shift) const {
    return log_place_prior(square(shift[0]) + square(shift[1]) + square(shift[2]), columns_);
  }

  void finish(double variance, Parameters& p) const {
    const double total = total_variance(variance);
    p.variance = variance;
    p.sd = std::sqrt(total);
    p.curvature = 0.5 / total;
    p.log_peak = -0.5 * (kLogTwoPi + std::log(total));
  }

  int columns_;
  PointCloud cloud_;
  double log_size_;
};

const bool has_template = register_family<Template>("template");

}  // namespace
}  // namespace noparama
