// The tile Cholesky factorization (`potrf`).
#pragma once

#include <optional>

#include "codelets/modes.hpp"
#include "runtime/graph/future.hpp"
#include "tiles/op_view.hpp"

namespace tegula::detail {

/// op(A) = L L^H, in place in its lower triangle. So the adjoint gives the upper factor of A. The result is the first
/// pivot that is not positive.
template <Scalar T>
Future<std::optional<Index>> factor_cholesky(Graph& graph, const OpView<T>& a, Precision precision);

}  // namespace tegula::detail
