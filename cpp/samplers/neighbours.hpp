#pragma once

#include "core/data.hpp"
#include "core/random.hpp"

namespace noparama {

// Another item than those `taken`: the nearest to taken[0] among 2^level random ones, with the
// level uniform from 0 to `levels`. The law ignores the state, so it cancels from every ratio.
inline int draw_partner(const Data& data, Items taken, int levels, Rng& rng) {
  const auto other = [&] {
    while (true) {
      const int item = rng.below(data.rows);
      if (std::ranges::find(taken, item) == taken.end()) return item;
    }
  };
  int best = other();
  if (levels == 0) return best;
  double least = data.squared_distance(taken[0], best);
  for (int rivals = (1 << rng.below(levels + 1)) - 1; rivals > 0; --rivals) {
    const int rival = other();
    const double distance = data.squared_distance(taken[0], rival);
    if (distance < least) best = rival, least = distance;
  }
  return best;
}

}  // namespace noparama
