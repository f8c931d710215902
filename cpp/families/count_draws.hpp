#pragma once

#include "core/random.hpp"

namespace noparama {

// Exact, in time that grows with the logarithm of the count: each step draws a middle order
// statistic, and so settles about half of the trials (Knuth, volume 2, section 3.4.1).
inline double draw_binomial(double trials, double chance, Rng& rng) {
  double successes = 0;
  while (trials > 16) {
    const double rank = std::floor(trials / 2) + 1, middle = rng.beta(rank, trials + 1 - rank);
    if (middle >= chance) {
      trials = rank - 1;
      chance /= middle;
    } else {
      successes += rank;
      trials -= rank;
      chance = (chance - middle) / (1 - middle);
    }
  }
  for (; trials > 0; --trials) successes += rng.uniform() < chance;
  return successes;
}

// A mean is cut to the range in which a double counts exactly.
inline double draw_poisson(double mean, Rng& rng) {
  double count = 0;
  for (mean = std::fmin(mean, 1e15); mean > 16;) {
    const double events = std::floor(0.875 * mean), time = rng.gamma(events);
    if (time >= mean) return count + draw_binomial(events - 1, mean / time, rng);
    count += events;
    mean -= time;
  }
  const double limit = std::exp(-mean);
  for (double product = rng.uniform(); product > limit; product *= rng.uniform()) ++count;
  return count;
}

}  // namespace noparama
