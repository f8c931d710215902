// Lines in the plane. A point is normal across its line. Along it the density is 1 / length, flat
// but for normal shoulders, which let an end move past a point.
//
// The angle is uniform. A whole line has its middle where it is nearest to the origin, and is flat
// for 1 to either side. A segment has a middle of its own and a log-normal length.
#include "families/family_table.hpp"
#include "families/placed_shape.hpp"

namespace noparama {
namespace {

constexpr double kPi = std::numbers::pi, kRootTwoPi = 2.5066282746310002;
// As shares of the length: a shoulder's standard deviation, and half of the flat part.
constexpr double kShoulder = 0.03, kFlat = 0.5 * (1 - kRootTwoPi * kShoulder);

double log_normal(double deviation, double sd) {
  return -0.5 * square(deviation / sd) - std::log(kRootTwoPi * sd);
}

double log_normal_cdf(double z) {
  if (z > -37) return std::log(0.5 * std::erfc(-z / std::numbers::sqrt2));
  return log_normal(z, 1) - std::log(-z - 1 / z);
}

struct LineParameters {
  // The middle is `along` in the direction (cos, sin) and `across` in the direction (−sin, cos).
  double angle = 0, across = 0, along = 0, length = 1, variance = 0;
  // Derived.
  double cos = 1, sin = 0, sd = 1, log_peak = 0;

  template <class T>
  auto along_of(const T& x, const T& y) const {
    return cos * x + sin * y;
  }
  template <class T>
  auto across_of(const T& x, const T& y) const {
    return cos * y - sin * x;
  }
  // How far points are beyond the flat part, in shoulders.
  template <class Array>
  auto overshoot(const Array& x, const Array& y) const {
    return ((along_of(x, y) - along).abs() * (1 / (kShoulder * length)) - kFlat / kShoulder)
        .max(0.0);
  }
  template <class Array>
  Array log_density(const Array& x, const Array& y) const {
    return log_peak -
           0.5 * (((across_of(x, y) - across) * (1 / sd)).square() + overshoot(x, y).square());
  }
  double middle(int axis) const {
    return axis == 0 ? cos * along - sin * across : sin * along + cos * across;
  }
  void turn_to(double to) { angle = to, cos = std::cos(to), sin = std::sin(to); }
  void move_to(double x, double y) { along = along_of(x, y), across = across_of(x, y); }

  // Of one coordinate: the flat part blurred by the noise, and a skew normal for each shoulder.
  double log_marginal(int axis, double value) const {
    const double run = length * std::max(std::abs(axis == 0 ? cos : sin), 1e-9 * sd / length);
    const double blur = sd * std::max(std::abs(axis == 0 ? sin : cos), 1e-12);
    const double distance = std::abs(value - middle(axis));
    const double near = kFlat * run - distance, far = -kFlat * run - distance;
    const double upper = log_normal_cdf(near / blur), lower = log_normal_cdf(far / blur);
    double sum = upper + std::log(-std::expm1(std::min(lower - upper, 0.0)) / run);
    const double shoulder = kShoulder * run, spread = std::hypot(shoulder, blur);
    for (const double beyond : {-near, far}) {
      sum = log_add(sum, std::log(kRootTwoPi * kShoulder) + log_normal(beyond, spread) +
                             log_normal_cdf(beyond / spread * shoulder / blur));
    }
    return sum;
  }

  double log_density(double x, double y) const {
    if (std::isnan(x)) return std::isnan(y) ? 0 : log_marginal(1, y);
    if (std::isnan(y)) return log_marginal(0, x);
    using One = Eigen::Array<double, 1, 1>;
    return log_density(One(x), One(y))[0];
  }
};

// A cluster's rows, arranged so that its likelihood is cheap to evaluate many times.
class Summary {
 public:
  // Sums are taken in the frame of a line near the points, where they do not cancel.
  void read(Members members, const LineParameters& frame, bool segments) {
    frame_ = frame;
    products_.setZero();
    for (auto* list : {&xs_, &ys_}) list->clear();
    gaps_.clear();
    for (const int item : members.items) {
      const double x = members.data.row(item)[0], y = members.data.row(item)[1];
      if (std::isnan(x + y)) {
        gaps_.emplace_back(x, y);
        continue;
      }
      const Vector<3> point(frame.along_of(x, y) - frame.along,
                            frame.across_of(x, y) - frame.across, 1);
      products_.noalias() += point * point.transpose();
      if (segments || x * x + y * y > 1) xs_.push_back(x), ys_.push_back(y);
    }
  }

  double count() const { return products_(2, 2); }

  // The centroid of the complete rows, and their scatter about it.
  Vector<2> centroid() const {
    LineParameters moved = frame_;
    moved.along += products_(0, 2) / count(), moved.across += products_(1, 2) / count();
    return count() > 0 ? Vector<2>(moved.middle(0), moved.middle(1)) : Vector<2>::Zero();
  }
  double scatter() const {
    if (count() < 2) return 0;
    return std::max(0.0, products_(0, 0) + products_(1, 1) -
                             products_.col(2).head<2>().squaredNorm() / count());
  }

  double log_likelihood(const LineParameters& p) const {
    const Vector<3> residual(p.across_of(frame_.cos, frame_.sin),
                             p.along_of(frame_.cos, frame_.sin),
                             p.across_of(frame_.middle(0), frame_.middle(1)) - p.across);
    const Eigen::Map<const Eigen::ArrayXd> x(xs_.data(), xs_.size()), y(ys_.data(), ys_.size());
    const double squares = std::max(residual.dot(products_ * residual), 0.0) / square(p.sd) +
                           p.overshoot(x, y).square().sum();
    double sum = count() * p.log_peak - 0.5 * squares;
    for (const auto& [gap_x, gap_y] : gaps_) sum += p.log_density(gap_x, gap_y);
    return sum;
  }

 private:
  LineParameters frame_;
  Matrix<3> products_;
  // The complete rows that could be on a shoulder.
  std::vector<double> xs_, ys_;
  std::vector<std::pair<double, double>> gaps_;
};

class Line : public PlacedShape<LineParameters> {
 public:
  using Parameters = LineParameters;

  explicit Line(const Settings& settings)
      : PlacedShape(settings), segments_(settings.number("segments") != 0) {}

  int columns() const { return 2; }

  double log_likelihood(const Parameters& p, Row row) const {
    return p.log_density(row[0], row[1]);
  }

  Lanes log_likelihood(const Parameters& p, const Tile& tile) const {
    const Lanes &x = tile.columns[0], &y = tile.columns[1];
    Lanes values = p.log_density(x, y);
    if (std::isnan(values.sum())) {
      for (int lane = 0; lane < kTile; ++lane) values[lane] = p.log_density(x[lane], y[lane]);
    }
    return values;
  }

  void simulate(const Parameters& p, double* row, Rng& rng) const {
    if (std::isnan(row[0]) && std::isnan(row[1])) {
      Parameters point = p;
      const double u = rng.uniform() - 0.5, tail = kFlat + kShoulder * std::abs(rng.normal());
      point.along += p.length * (std::abs(u) < kFlat ? u : std::copysign(tail, u));
      point.across += p.sd * rng.normal();
      for (const int axis : {0, 1}) row[axis] = point.middle(axis);
    } else if (std::isnan(row[0] + row[1])) {
      // The conditional law is log-concave, so each slice step about halves what is left of the
      // start's effect.
      const int axis = std::isnan(row[1]);
      const auto log_density = [&](double value) {
        row[axis] = value;
        return log_likelihood(p, row);
      };
      double value = p.middle(axis);
      for (int step = 0; step < 64; ++step) {
        value = slice_sample(value, p.length + p.sd, log_density, rng);
      }
      row[axis] = value;
    }
  }

  void draw_prior(Parameters& p, Rng& rng) const {
    draw_size(p, rng);
    p.turn_to(kPi * rng.uniform());
    const double scale = draw_place_scale(rng);
    p.across = scale * rng.normal();
    p.along = segments_ ? scale * rng.normal() : 0;
  }

  double log_prior(const Parameters& p) const {
    return log_size_prior(p) - kLogPi +
           log_place_prior(square(p.across) + square(p.along), 1 + segments_);
  }

  // A line through the anchor, aimed at the companion within a wrapped Cauchy error.
  void propose(Row anchor, Row companion, Parameters& p, Rng& rng) const {
    if (std::isnan(anchor[0] + anchor[1])) return draw_prior(p, rng);
    draw_size(p, rng);
    const Aim aim = aim_at(anchor, companion, p);
    const double error = std::atan(aim.width * std::tan(kPi * rng.uniform()));
    p.turn_to(std::atan2(aim.y, aim.x) + error);
    p.move_to(anchor[0], anchor[1]);
    p.across += p.sd * rng.normal();
    p.along = segments_ ? p.along + kAnchorSpread * p.length * rng.normal() : 0;
  }

  double log_proposal(Row anchor, Row companion, const Parameters& p) const {
    if (std::isnan(anchor[0] + anchor[1])) return log_prior(p);
    const Aim aim = aim_at(anchor, companion, p);
    const double miss =
        square(aim.width * p.along_of(aim.x, aim.y)) + square(p.across_of(aim.x, aim.y));
    const double along = p.along - p.along_of(anchor[0], anchor[1]);
    return log_size_prior(p) + std::log(aim.width / (kPi * miss)) +
           log_normal(p.across - p.across_of(anchor[0], anchor[1]), p.sd) +
           (segments_ ? log_normal(along, kAnchorSpread * p.length) : 0);
  }

  // Slice steps along directions in which the posterior is nearly independent.
  void update(const Statistics&, Members members, Parameters& p, Rng& rng) const {
    Summary& summary = scratch<Summary>();
    summary.read(members, p, segments_);
    const double count = summary.count(), root = std::sqrt(count + 1);
    // Each `move` is a flow that preserves volume in angle, place and log length.
    const auto step = [&](double width, auto move) {
      const auto log_density = [&](double amount) {
        Parameters trial = p;
        move(trial, amount);
        return log_prior(trial) + summary.log_likelihood(trial);
      };
      move(p, slice_sample(0, width, log_density, rng));
    };

    for (const double end : {-0.5, 0.5}) {
      if (!segments_) break;
      step(2 / root, [&](Parameters& q, double log_stretch) {
        const double growth = q.length * std::expm1(log_stretch);
        q.along += end * growth;
        q.length += growth;
        finish(q);
      });
    }
    const Vector<2> pivot = summary.centroid();
    step(std::min(kPi, 4 * p.sd / std::sqrt(summary.scatter())), [&](Parameters& q, double angle) {
      q.across -= q.across_of(pivot[0], pivot[1]);
      if (segments_) q.along -= q.along_of(pivot[0], pivot[1]);
      q.turn_to(q.angle + angle);
      q.across += q.across_of(pivot[0], pivot[1]);
      if (segments_) q.along += q.along_of(pivot[0], pivot[1]);
    });
    step(count > 0 ? 4 * p.sd / root : 1, [](Parameters& q, double shift) { q.across += shift; });
    const auto log_likelihood = [&, trial = p](double variance) mutable {
      trial.variance = variance;
      finish(trial);
      return summary.log_likelihood(trial);
    };
    p.variance = update_variance(p.variance, count, log_likelihood, rng);
    finish(p);
  }

  // The middle's x and y, the angle from 0 to π, the length, and PlacedShape's v.
  int parameter_size() const { return 5; }
  void pack(const Parameters& p, double* out) const {
    const double angle = p.angle - kPi * std::floor(p.angle / kPi);
    std::ranges::copy(std::array{p.middle(0), p.middle(1), angle, p.length, p.variance}, out);
  }
  void unpack(Row in, Parameters& p) const {
    p.turn_to(in[2]);
    p.move_to(in[0], in[1]);
    if (!segments_) p.along = 0;
    p.length = in[3];
    p.variance = in[4];
    finish(p);
  }

 private:
  static constexpr double kAnchorSpread = 0.3, kMeanLogLength = -0.5;

  // A unit vector, and the scale of the error in its angle; 1 makes the angle uniform.
  struct Aim {
    double x = 1, y = 0, width = 1;
  };

  static Aim aim_at(Row anchor, Row companion, const Parameters& p) {
    const double x = companion[0] - anchor[0], y = companion[1] - anchor[1];
    const double distance = std::sqrt(x * x + y * y);
    return distance > p.sd ? Aim{x / distance, y / distance, p.sd / distance} : Aim();
  }

  void draw_size(Parameters& p, Rng& rng) const {
    p.variance = draw_variance(rng);
    p.length = segments_ ? std::exp(kMeanLogLength + rng.normal()) : 1 / kFlat;
    finish(p);
  }

  // Of v and the length's logarithm.
  double log_size_prior(const Parameters& p) const {
    return log_variance_prior(p.variance) +
           (segments_ ? log_normal(std::log(p.length) - kMeanLogLength, 1) : 0);
  }

  void finish(Parameters& p) const {
    p.sd = std::sqrt(total_variance(p.variance));
    p.log_peak = -std::log(kRootTwoPi * p.sd * p.length);
  }

  bool segments_;
};

const bool has_line = register_family<Line>("line");

}  // namespace
}  // namespace noparama
