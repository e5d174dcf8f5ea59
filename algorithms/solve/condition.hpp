// The condition of a triangular factor.
#pragma once

#include "algorithms/basic/entrywise.hpp"
#include "algorithms/basic/measure.hpp"

namespace tegula::detail {

/// R 2^E, a copy of a square upper triangle whose columns have norms in [1, 2). Its condition number is, within a
/// factor of sqrt(n), the least that any scaling of the columns gives (van der Sluis, 1969).
template <Scalar T>
struct Equilibrated {
  Tiled<T> r;  ///< Its tiles below the diagonal do not exist.
  Exponents exponents;
  double rcond = 1;  ///< An estimate of the smallest singular value over the largest.
};

/// Whether each column gets a scale of its own, or all get that of the largest.
enum class Scaling { by_column, uniform };

/// `sizes`, as that scaling sees them.
Sizes scales_of(Sizes sizes, Scaling scaling);

/// Collective. Waits.
template <Scalar T>
Equilibrated<T> equilibrate_triangle(Graph& graph, const Tiled<T>& r, Scaling scaling);

/// The rcond up to which an m x n matrix does not have full rank, given the rounding errors of its QR.
double default_rank_tolerance(Shape shape, double epsilon, Precision updates);

}  // namespace tegula::detail
