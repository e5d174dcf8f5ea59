// Cholesky and LU panels on a device. None of them makes a round trip to the host, or a launch per column.
#pragma once

#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

/// Factors a square Hermitian block as L L^H or U^H U, in the triangle `uplo`. The other triangle is neither read nor
/// written, and the imaginary parts of the diagonal are ignored and become zero. The one entry of `failed` is set to
/// the first pivot that is not positive and finite, or to -1. After a failure the triangle's entries are unspecified.
template <Scalar T>
void factor_cholesky(Gpu& gpu, Uplo uplo, Block<T> a, Block<Index> failed);

/// Factors an m x w panel with m >= w by partial pivoting, as `getrf` does: step j swaps the whole rows j and
/// `pivots(j, 0)`, counted from zero. The pivot is the first entry with the largest |re| + |im|. A column of zeros is
/// left as it is, and a pivot whose reciprocal would overflow still gives finite multipliers. Whatever the panel holds,
/// NaN included, pivot j lies in [j, m): a NaN counts as infinite. It uses the scratch arena.
template <Scalar T>
void factor_lu(Gpu& gpu, Block<T> a, Block<Index> pivots);

}  // namespace tegula::detail::cuda
