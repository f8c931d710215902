// Marginal and conditional laws of a normal or t vector that lacks some entries. With precision Λ,
// gaps m and a residual r that is 0 in the gaps, the observed entries have the squared distance
// rᵀ Λ r − (Λ r)_mᵀ Λ_mm⁻¹ (Λ r)_m and a precision with the determinant |Λ| / |Λ_mm|. So a row
// costs the cube of its number of gaps, not of columns. An infinite `df` stands for the normal.
#pragma once

#include "core/random.hpp"
#include "kernels/gappy_tile.hpp"

namespace noparama {

struct Ellipsoid {
  const double* mean;
  const double* whitener;  // by columns
  int columns;
};

struct Marginals {
  Lanes norms;
  Lanes log_gap_root_precision;  // log |Λ_mm| / 2
};

// Λ, with a last row and column of zeros for the lanes that have run out of gaps.
void padded_precision(Ellipsoid shape, Matrix<>& precision);
Marginals marginals(const double* mean, const Matrix<>& precision, const GappyTile& tile);

// The log density of a standard t in that many dimensions, at its centre.
double log_t_peak(double df, int dimensions);
double log_observed_density(Ellipsoid shape, double df, const double* row);
// `added_norm` counts towards the observed entries' squared distance.
void fill_gaps(Ellipsoid shape, double df, double added_norm, double* row, Rng& rng);

}  // namespace noparama
