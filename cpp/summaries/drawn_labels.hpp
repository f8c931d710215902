#pragma once

#include <cstdint>

namespace noparama {

// A view of one draw's label for every item, held as bytes or as ints.
class DrawnLabels {
 public:
  explicit DrawnLabels(const std::uint8_t* labels) : narrow_(labels) {}
  explicit DrawnLabels(const int* labels) : wide_(labels) {}

  int operator[](int item) const { return narrow_ ? narrow_[item] : wide_[item]; }

 private:
  const std::uint8_t* narrow_ = nullptr;
  const int* wide_ = nullptr;
};

}  // namespace noparama
