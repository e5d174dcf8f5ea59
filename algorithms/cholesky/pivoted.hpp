// Cholesky with diagonal pivoting (`pstrf`), at the speed of matrix products.
//
// Each step takes candidates among the rows whose diagonal entries are near the largest, and factors their principal
// submatrix on its own. The pivots that stay near the largest are moved to the front, and eliminated together.
#pragma once

#include <optional>

#include "algorithms/parts/permute.hpp"

namespace tegula::detail {

struct CholeskyPivots {
  Permutation permutation;
  Index rank = 0;
  /// The largest entry of the remainder, if neither the tolerance nor rounding errors explain it.
  std::optional<double> indefinite_by{};
};

/// Collective. Waits twice for each step. The first columns of the lower triangle become L. The tolerance is a share of
/// the largest diagonal entry; rounding errors end the factorization too.
template <Scalar T>
CholeskyPivots factor_pivoted_cholesky(Graph& graph, const Tiled<T>& a, double tolerance);

}  // namespace tegula::detail
