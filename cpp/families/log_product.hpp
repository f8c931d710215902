#pragma once

#include "families/family.hpp"

namespace noparama {

// The logarithm of a product of many factors, for the price of a multiplication each.
class LogProduct {
 public:
  void add_log(double value) { log_ += value; }

  void multiply(double factor) {
    product_ *= factor;
    if (!(product_ > 1e-100 && product_ < 1e100)) [[unlikely]] {
      log_ += std::log(product_);
      product_ = 1;
    }
  }

  // By first (first + 1) ... (first + count − 1).
  void multiply_rising(double first, double count) {
    if (count > 10) return add_log(log_gamma(first + count) - log_gamma(first));
    double factor = 1;
    for (int i = 0; i < count; ++i) factor *= first + i;
    multiply(factor);
  }

  LogPower power() const { return {log_, 1, product_}; }
  double log() const { return log_ + std::log(product_); }

 private:
  double log_ = 0, product_ = 1;
};

}  // namespace noparama
