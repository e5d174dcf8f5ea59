// Householder panels on a core.
#pragma once

#include "runtime/block.hpp"

namespace tegula::detail::cpu {

/// Factors an m x w panel with m >= w as (I - V T V^H) R, and leaves V in its place, with its ones and zeros. T and R
/// are w x w and upper triangular, with zeros below their diagonals.
template <Scalar T>
void factor_panel(Block<T> v, Block<T> t, Block<T> r);

/// See `codelets/cuda/householder.hpp`.
template <Scalar T>
void reconstruct_reflectors(Block<T> q, Block<T> r, Block<T> t);

}  // namespace tegula::detail::cpu
