#include "kernels/point_cloud.hpp"

#include <stdexcept>

#include "core/numeric.hpp"
#include "core/scratch.hpp"
#include "kernels/pack.hpp"

namespace noparama {
namespace {

// exp(−x) is below the rounding error of 1, and is 0.
constexpr double kNegligible = 36.8, kUnderflow = 746;

}  // namespace

// Terms over exp(log_scale), for the first `count` of `leaves`.
struct PointCloud::Terms {
  LaneTable bounds, weights;
  std::vector<int> leaves;
  int count = 0;
  double log_scale = 0, total = 0;
};

PointCloud::PointCloud(std::span<const double> coordinates, int dimensions) {
  if (dimensions < 1 || dimensions > 3 || std::ssize(coordinates) < dimensions) {
    throw std::invalid_argument("a point cloud needs points in up to three dimensions");
  }
  size_ = static_cast<int>(coordinates.size() / dimensions);
  std::vector<Point> points(size_);
  for (int i = 0; i < size_; ++i) {
    std::copy_n(&coordinates[std::size_t(i) * dimensions], dimensions, points[i].begin());
  }
  divide(points);

  const int count = static_cast<int>(leaves_.size());
  lows_.resize((count + kTile - 1) / kTile);
  highs_.resize(lows_.size());
  for (int j = 0; j < 3; ++j) {
    low_[j] = kInfinity, high_[j] = -kInfinity;
    for (int slot = 0; slot < std::ssize(lows_) * kTile; ++slot) {
      const Lanes& values = leaves_[std::min(slot, count - 1)].coordinates[j];
      low_[j] = std::min(low_[j], lows_[slot / kTile][j][slot % kTile] = values.minCoeff());
      high_[j] = std::max(high_[j], highs_[slot / kTile][j][slot % kTile] = values.maxCoeff());
    }
  }
}

// Halves along the widest axis, in such a way that only the last leaf is not full.
void PointCloud::divide(std::span<Point> points) {
  const int count = static_cast<int>(points.size());
  if (count <= kTile) {
    Leaf& leaf = leaves_.emplace_back();
    for (int lane = 0; lane < kTile; ++lane) {
      for (int j = 0; j < 3; ++j) leaf.coordinates[j][lane] = points[std::min(lane, count - 1)][j];
      leaf.padding[lane] = lane < count ? 0 : kInfinity;
    }
    return;
  }
  const Eigen::Map<const Eigen::Array3Xd> all(points[0].data(), 3, count);
  int axis = 0;
  (all.rowwise().maxCoeff() - all.rowwise().minCoeff()).maxCoeff(&axis);
  std::ranges::stable_sort(points, {}, [&](const Point& point) { return point[axis]; });
  const int half = (count + kTile - 1) / kTile / 2 * kTile;
  divide(points.first(half));
  divide(points.subspan(half));
}

PointCloud::Point PointCloud::point(int index) const {
  const auto& values = leaves_[index / kTile].coordinates;
  return {values[0][index % kTile], values[1][index % kTile], values[2][index % kTile]};
}

// Leaves no terms if all exponents are below −farthest.
const PointCloud::Terms& PointCloud::weigh(const Point& query, double curvature,
                                           double farthest) const {
  Terms& terms = scratch<Terms>();
  terms.count = 0;
  terms.total = 1;
  Point at, scale;
  double least = 0;
  for (int j = 0; j < 3; ++j) {
    at[j] = std::isnan(query[j]) ? 0 : query[j];
    scale[j] = std::isnan(query[j]) ? 0 : curvature;
    least += scale[j] * square(at[j] - std::clamp(at[j], low_[j], high_[j]));
  }
  terms.log_scale = -least;
  if (least > farthest) return terms;

  const int leaves = static_cast<int>(leaves_.size());
  if (std::ssize(terms.leaves) < leaves) {
    terms.bounds.resize(lows_.size());
    terms.weights.resize(leaves);
    terms.leaves.resize(leaves);
  }
  Lanes lowest = Lanes::Constant(kInfinity);
  for (std::size_t t = 0; t < lows_.size(); ++t) {
    const auto outside = [&](int j) {
      return scale[j] * (lows_[t][j].max(at[j]).min(highs_[t][j]) - at[j]).square();
    };
    lowest = lowest.min(terms.bounds[t] = outside(0) + outside(1) + outside(2));
  }
  least = lowest.minCoeff();
  terms.log_scale = -least;
  if (least > farthest) return terms;

  const auto exponents = [&](int index) {
    const Leaf& leaf = leaves_[index];
    const auto part = [&](int j) { return scale[j] * (leaf.coordinates[j] - at[j]).square(); };
    return leaf.padding + part(0) + part(1) + part(2);
  };
  // The nearest box holds a good point, and only boxes that could rival it are opened.
  int* const chosen = terms.leaves.data();
  const auto choose_within = [&](double bound) {
    int count = 0;
    for (int first = 0; first < leaves; first += kTile) {
      std::uint32_t bits = ~lanes_below(Lanes::Constant(bound), terms.bounds[first / kTile]);
      for (; bits != 0 && first + std::countr_zero(bits) < leaves; bits &= bits - 1) {
        chosen[count++] = first + std::countr_zero(bits);
      }
    }
    return count;
  };
  choose_within(least);
  const int count = choose_within(std::max(exponents(chosen[0]).minCoeff(), least) + kNegligible);
  terms.count = count;
  lowest.setConstant(kInfinity);
  for (int slot = 0; slot < count; ++slot) {
    lowest = lowest.min(terms.weights[slot] = exponents(terms.leaves[slot]));
  }
  const double best = lowest.minCoeff();
  Lanes sum = Lanes::Zero();
  for (Lanes& weights : std::span(terms.weights).first(terms.count)) {
    sum += weights = (best - weights).max(-700.0).exp();
  }
  terms.log_scale = -best;
  terms.total = sum.sum();
  return terms;
}

double PointCloud::log_sum(const Point& query, double curvature) const {
  const Terms& terms = weigh(query, curvature, kUnderflow);
  return terms.count == 0 ? terms.log_scale : terms.log_scale + std::log(terms.total);
}

PointCloud::Point PointCloud::draw(const Point& query, double curvature, double uniform) const {
  const Terms& terms = weigh(query, curvature, kInfinity);
  double rest = uniform * terms.total;
  int slot = 0, lane = 0;
  for (; slot + 1 < terms.count; ++slot) {
    const double sum = terms.weights[slot].sum();
    if (rest < sum) break;
    rest -= sum;
  }
  while (lane + 1 < kTile && (rest -= terms.weights[slot][lane]) >= 0) ++lane;
  return point(terms.leaves[slot] * kTile + lane);
}

}  // namespace noparama
