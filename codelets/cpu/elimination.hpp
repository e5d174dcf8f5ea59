// Cholesky and LU panels on a core. `codelets/cuda/elimination.hpp` has their contracts.
#pragma once

#include "runtime/block.hpp"

namespace tegula::detail::cpu {

/// Returns the pivot that failed, or -1.
template <Scalar T>
Index factor_cholesky(Uplo uplo, Block<T> a);

template <Scalar T>
void factor_lu(Block<T> a, Index* pivots);

}  // namespace tegula::detail::cpu
