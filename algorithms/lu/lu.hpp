// The tile LU factorization.
//
// Pivots are not known when the tasks are submitted, so the swaps of a panel of width w follow a fixed pattern: in each
// column of tiles, every rank picks out the pivot rows that it has, and puts displaced rows of the top block in their
// place. The picked rows are summed over the ranks, and become w rows of U. Cores that have whole columns just
// swap them.
#pragma once

#include <vector>

#include "codelets/modes.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

struct LuPlan {
  Precision precision = Precision::full;
  bool allow_singular = false;
  /// Whether the pivots are shown to the caller, who expects LAPACK's wherever a panel lies on one rank.
  bool shows_pivots = false;
};

/// Collective. Factors in place into LAPACK's packed form, and returns its swaps, counted from zero.
template <Scalar T>
std::vector<Index> factor_lu(Graph& graph, const Tiled<T>& a, const LuPlan& how);

}  // namespace tegula::detail
