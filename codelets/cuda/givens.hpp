// Givens rotations on a device, in the same representation as on a core.
//
// Entry (i, j) of an h x w block of rotations acts on row j of a `top` block, x, and row i of another block, y:
//   x' = c x + conj(s) y,   y' = c y - s x.
// It holds the tangent t = s / c, and `codelets/qr/rotation.hpp` converts. Zero is the identity, and is skipped.
// Rotation (i, j) comes after (i - 1, j) and (i, j - 1), so those with equal i + j are independent: a wavefront.
#pragma once

#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

/// The most columns, w, that a block of rotations may have.
inline constexpr int widest_rotations = 64;

/// Folds the h x w block `a` into the upper triangle of the w x w block `r`, whose diagonal is real and stays so.
/// `rotations` gets what did it. With `seed`, R starts as zero whatever it holds, h >= w, and each rotation (j, j) is a
/// quarter turn even if its entry is zero, so that the first w rows of `a` move into R and zeros take their place.
/// Below its diagonal `r` is then set to zero; without `seed` it is left alone there. `rotations` may be `a`.
template <Scalar T>
void annihilate(Gpu& gpu, bool seed, Block<T> r, ConstBlock<T> a, Block<T> rotations);

/// `Op::adjoint` applies the rotations to the w rows of `top` and the h rows of `c`, as they were applied to R and A.
/// `Op::none` undoes that.
template <Scalar T>
void rotate(Gpu& gpu, Op op, ConstBlock<T> rotations, Block<T> top, Block<T> c);

}  // namespace tegula::detail::cuda
