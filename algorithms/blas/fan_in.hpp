// A triangle that lies on several ranks, applied to a few vectors (`trsv`, `trmv`).
#pragma once

#include "codelets/blas/triangular.hpp"
#include "tiles/op_view.hpp"

namespace tegula::detail {

/// B = op(A)^-1 B if `solving`, and else op(A) B, for a B within one column of tiles. A stays where it is.
template <Scalar T>
void sweep_by_fan_in(Graph& graph, bool solving, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b);

}  // namespace tegula::detail
