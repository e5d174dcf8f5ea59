// The tile LU factorization (`getrf`).
#pragma once

#include <vector>

#include "codelets/modes.hpp"
#include "runtime/graph/future.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

struct LuSettings {
  Precision precision = Precision::full;
  bool allow_singular = false;
  /// Whether the pivots are shown to the caller, who expects LAPACK's wherever a panel lies on one rank.
  bool shows_pivots = false;
  /// Whether a panel that lies on several ranks is brought to one for that.
  bool gathers_panels = false;
};

/// Factors in place. The result is LAPACK's swaps, counted from zero. Each panel of L has yet to get the later ones.
template <Scalar T>
Future<std::vector<Index>> factor_lu(Graph& graph, const Tiled<T>& a, const LuSettings& how);

/// Gives them to it in one pass, which leaves LAPACK's packed form.
template <Scalar T>
void apply_later_swaps(Graph& graph, const Tiled<T>& a, const std::vector<Index>& swaps);

}  // namespace tegula::detail
