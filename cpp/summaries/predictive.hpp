// Densities and draws of new rows, from stored components. `parameters` and `hyperparameters` have
// one packed row for each component or draw.
#pragma once

#include "core/cluster_table.hpp"
#include "core/workers.hpp"

namespace noparama {

// out[row * group_count + g] = log Σ exp(log_weights[c]) f(row | c) over the components c of group
// g, which are those from starts[g] to starts[g + 1].
void mixture_log_density(const Settings& family, Data parameters, const double* log_weights,
                         Items starts, Data rows, double* out, Workers& workers);

// Component components[e] stands for cluster clusters[e] to the extent shares[e].
struct Links {
  Items components, clusters;
  std::span<const double> shares;
};

// out[row * cluster_count + k] = the chance that the row is in cluster k, averaged over the draws.
// Draw t has the components from starts[t] to starts[t + 1]. Links come draw after draw.
void membership(const Settings& family, Data parameters, const double* log_weights, Items starts,
                Links links, int cluster_count, Data rows, double* out, Workers& workers);

// The log density of each row in a new cluster, averaged over the hyperparameters. Conjugate only.
void prior_log_density(const Settings& family, Data hyperparameters, Data rows, double* out);

// One packed draw from the base measure for each row of hyperparameters.
std::vector<double> draw_prior_parameters(const Settings& family, Data hyperparameters, Rng rng);

// Fills the NaN entries of row i from component components[i]; the rows are contiguous.
void simulate(const Settings& family, Data parameters, Items components, double* rows, int columns,
              Rng rng);

}  // namespace noparama
