// Whether Cholesky or L D L^H may be tried on a matrix of which both triangles are given.
#pragma once

#include <optional>

#include "algorithms/parts/norms.hpp"

namespace tegula::detail {

/// Collective. Waits. The first column whose difference from that of op(A) sums to more than `allowance` times epsilon,
/// when a diagonal of the given sizes is scaled to one.
template <Scalar T>
std::optional<Index> first_asymmetry(Graph& graph, const Tiled<T>& a, Norms sizes, double allowance, Op mirror);

/// The same for the adjoint, and A's own diagonal.
template <Scalar T>
std::optional<Index> first_asymmetry(Graph& graph, const Tiled<T>& a, const std::vector<T>& diagonal, double allowance);

/// Collective. Waits. Whether the matrix is Hermitian in that sense, with a positive diagonal.
template <Scalar T>
bool may_be_definite(Graph& graph, const Tiled<T>& a, const std::vector<T>& diagonal, double allowance);

}  // namespace tegula::detail
