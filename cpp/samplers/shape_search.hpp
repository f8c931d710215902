// Greedy steps for the start of a nonconjugate model; they are not Markov moves. An uncollapsed
// split or merge keeps one side's parameters and draws the other's once, so it seldom joins two
// large parts of one shape, or finds a thin shape inside a wide cluster. These steps refit the
// parameters, and judge by BIC.
#pragma once

#include "core/state.hpp"

namespace noparama {

// Equal samples give a small cluster extra say, which keeps it from being swallowed while the
// clusters are still rough. But they make the pieces of one segment seem to differ in density.
enum class Sampling { equally, by_size };

// Joins the pairs of clusters that one explains about as well.
void join_refitted(State& state, Context& context, Sampling sampling);

// Splits the clusters in which the best of many proposals explains a part better.
void split_searched(State& state, Context& context);

}  // namespace noparama
