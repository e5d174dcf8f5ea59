// The tile L D L^H factorization (`hetrf`, `sytrf`), with a posteriori threshold pivoting (Duff, Hogg and Lopez, 2020).
//
// A panel's diagonal block is factored on its own, and the multipliers under it follow by a triangular solve. The
// pivots are kept up to the first whose multipliers are too large. The other columns are updated, and tried again with
// the next panel. If they are many, a tournament brings in the rows that are largest in them, and with those they form
// pivots of order two. So nearly all the work is in products, and L is bounded as with rook pivoting.
#pragma once

#include "algorithms/parts/pivoted_block.hpp"

namespace tegula::detail {

template <Scalar T>
struct LdlPivots {
  Permutation permutation;
  BlockDiagonal<T> d;
};

/// Collective. Waits once for each panel, while the update of the one before goes on. The lower triangle becomes L, and
/// the upper may change. `mirror` is the op that leaves A as it is.
template <Scalar T>
LdlPivots<T> factor_ldl(Graph& graph, const Tiled<T>& a, Op mirror);

}  // namespace tegula::detail
