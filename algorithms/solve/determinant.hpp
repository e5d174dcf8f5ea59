// The determinant of a matrix in any units.
//
// Equilibration has many solutions, and for a sparse matrix whose units are far apart it can find one in which the
// entries that the determinant needs are tiny. Partial pivoting then takes rounding errors for pivots.
#pragma once

#include "algorithms/solve/lu_factors.hpp"

namespace tegula::detail {

/// Collective. While the factors may have lost the determinant, it scales by the sizes of the unknowns (Bauer, 1963)
/// and factors again. `copy` gives A anew, in the memory of the last factors. `factor` takes it scaled, and allows zero
/// pivots.
template <Scalar T>
LogDeterminant<T> determinant_in_best_scaling(Graph& graph, LuFactors<T> factors, const std::function<Tiled<T>()>& copy,
                                              const std::function<LuFactors<T>(const Equilibration&)>& factor);

}  // namespace tegula::detail
