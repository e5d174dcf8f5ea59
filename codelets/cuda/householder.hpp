// Householder factorizations on a device, in the same representation as `codelets/cpu/householder.hpp`, so that a core
// can apply what a device has factored and the reverse.
//
// A reflector is H = I - tau v v^H with v(0) = 1, and Q = H_0 H_1 ..., as in LAPACK. The diagonal of R is real.
#pragma once

#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

/// Factors an m x w panel with m >= w as (I - V T V^H) R. V ends below the diagonal of `a`, and R on and above it.
/// T is w x w and upper triangular, with zeros below its diagonal.
template <Scalar T>
void factor_panel(Gpu& gpu, Block<T> a, Block<T> t);

/// Factors an m x n block of any shape as a chain of leaves of `leaf_rows` >= n rows (the last may be shorter).
/// The first leaf is factored as by `geqrf`. Each later one is folded into R, which stays in the top rows, as by
/// `tpqrt`: its reflector j is row j of the identity on top of column j of the leaf.
/// Column l of `tau`, which is min(m, n) x ceil(m / leaf_rows), gets the scalars of leaf l.
template <Scalar T>
void factor_leaves(Gpu& gpu, Index leaf_rows, Block<T> a, Block<T> tau);

/// C = Q C or Q^H C, for the m x m Q that `factor_leaves` left in `v` and `tau`.
template <Scalar T>
void apply_leaves(Gpu& gpu, Op op, Index leaf_rows, ConstBlock<T> v, ConstBlock<T> tau, Block<T> c);

/// Householder reconstruction (LAPACK's `orhr_col`) on the top w x w block `q` of an orthonormal Q with A = Q R.
/// Factors Q - S = L U in place without pivoting, choosing each sign of the diagonal S against the pivot's real part.
/// Sets T = -U S L^-H (zeros below its diagonal) and R = S R. The rest of V is then the rest of Q times U^-1.
template <Scalar T>
void reconstruct_reflectors(Gpu& gpu, Block<T> q, Block<T> r, Block<T> t);

}  // namespace tegula::detail::cuda
