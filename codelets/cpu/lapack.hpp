// LAPACK on blocks of host memory, none of them empty.
#pragma once

#include "runtime/block.hpp"

namespace tegula::detail::cpu {

template <Scalar T>
void geqrf(Block<T> a, T* tau);

/// Turns `count` reflectors in its first columns into Q.
template <Scalar T>
void ungqr(Block<T> q, Index count, const T* tau);

/// C = op(Q) C, with op none or the adjoint. The reflectors are changed, and restored.
template <Scalar T>
void unmqr(Op op, Block<T> reflectors, const T* tau, Block<T> c);

// These two return whether they converged.

/// Of the lower triangle, which the vectors replace.
template <Scalar T>
bool heevd(bool vectors, Block<T> a, Real<T>* values);

/// For an A that is not wide. U is thin, square, or without rows if no vectors are wanted. Each block
/// needs the room of `overread` after it.
template <Scalar T>
bool gesdd(Block<T> a, Real<T>* values, Block<T> u, Block<T> vh);

}  // namespace tegula::detail::cpu
