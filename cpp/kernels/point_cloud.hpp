#pragma once

#include <array>
#include <span>

#include "kernels/tile.hpp"

namespace noparama {

// Sums of normal kernels over fixed points in up to three dimensions. The points are kept in the
// leaves of a k-d tree, a tile each, and a sum visits only the leaves that can change it in double
// precision. A NaN coordinate of a query is left out of all distances.
class PointCloud {
 public:
  using Point = std::array<double, 3>;

  PointCloud(std::span<const double> coordinates, int dimensions);

  int size() const { return size_; }
  Point point(int index) const;

  // log Σ exp(−curvature × squared distance). Where every term underflows to 0, the result is the
  // exponent at the nearest bounding box, which still falls with distance.
  double log_sum(const Point& query, double curvature) const;
  // A point, drawn in proportion to its term.
  Point draw(const Point& query, double curvature, double uniform) const;

 private:
  struct Leaf {
    Lanes coordinates[3];
    // Infinite in the lanes that hold no point, else 0.
    Lanes padding;
  };
  struct Terms;

  void divide(std::span<Point> points);
  const Terms& weigh(const Point& query, double curvature, double farthest) const;

  int size_;
  std::vector<Leaf> leaves_;
  // The bounding boxes of the leaves, a tile of them at a time, and of the whole.
  std::vector<std::array<Lanes, 3>> lows_, highs_;
  Point low_, high_;
};

}  // namespace noparama
