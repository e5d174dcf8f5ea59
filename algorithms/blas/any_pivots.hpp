// Substitution with a triangle whose pivots may be zero, subnormal or huge.
#pragma once

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/norms.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

inline Part read_part(Uplo uplo, Diagonal diagonal) {
  using enum Part::Kind;
  if (diagonal == Diagonal::unit) return {uplo == Uplo::upper ? strictly_upper : strictly_lower};
  return {uplo == Uplo::upper ? upper : lower};
}

/// Collective. Waits for the pivots, and throws `Singular` if one is zero. See `solve_triangular` for the part of B.
template <Scalar T>
void solve_with_any_pivots(Call& call, std::string_view name, TriangularAction action, Tiled<T> triangle,
                           const Tiled<T>& b, Part part = {});

/// Collective. Waits, and throws `Singular` for a zero. Returns the sizes of the entries.
template <Scalar T>
Norms expect_nonzero_diagonal(Call& call, std::string_view name, const Tiled<T>& triangle);

}  // namespace tegula::detail
