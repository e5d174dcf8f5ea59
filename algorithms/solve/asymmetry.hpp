// How far a square matrix is from Hermitian.
#pragma once

#include "tiles/call.hpp"

namespace tegula::detail {

/// Some columns of op(A) - A, from the row of the first down.
template <Scalar T>
Tiled<T> asymmetry(Graph& graph, const Tiled<T>& a, Range columns, Op mirror = Op::adjoint);

/// Collective. Waits. Refuses NaN anywhere, and an entry that shares less than half of its column's digits with its
/// mirror image, unless rounding errors of the whole matrix explain that.
template <Scalar T>
void expect_hermitian(Call& call, const Region& matrix, std::string_view name);

}  // namespace tegula::detail
