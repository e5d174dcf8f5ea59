// The tile Cholesky factorization.
#pragma once

#include <optional>

#include "codelets/modes.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// Collective. Factors the triangle `uplo` in place, and waits. Returns the first pivot that is not positive.
template <Scalar T>
std::optional<Index> factor_cholesky(Graph& graph, Uplo uplo, const Tiled<T>& matrix, Precision precision);

}  // namespace tegula::detail
