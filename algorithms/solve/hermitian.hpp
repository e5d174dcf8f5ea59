// Whether Cholesky may be tried on a matrix of which both triangles are given.
#pragma once

#include <optional>

#include "tiles/tiled.hpp"

namespace tegula::detail {

/// Collective. Waits. The first column that differs from the conjugate of its row by more than rounding errors, beside
/// the given diagonal.
template <Scalar T>
std::optional<Index> first_asymmetry(Graph& graph, const Tiled<T>& a, const std::vector<T>& diagonal);

/// Collective. Waits. Whether the matrix is Hermitian, with a positive diagonal.
template <Scalar T>
bool may_be_definite(Graph& graph, const Tiled<T>& a, const std::vector<T>& diagonal);

}  // namespace tegula::detail
