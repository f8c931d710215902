#pragma once

#include <vector>

namespace noparama {

// One point's choice among options of weight factor × exp(score).
class Choice {
 public:
  // Sets every score to 0; the factors must then be given.
  void reset(int options);
  double* scores() { return scores_.data(); }
  double* factors() { return factors_.data(); }

  // Turns scores into weights, for draw() and log_probability().
  void weigh();
  int draw(double uniform) const;
  double log_probability(int option) const;

 private:
  std::vector<double> scores_, factors_, cumulative_;
  int options_ = 0;
  double best_ = 0;
};

}  // namespace noparama
