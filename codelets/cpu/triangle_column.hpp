// A triangle and one column. A BLAS makes a call for each entry of it, which for a small triangle is most of the time.
#pragma once

#include "codelets/modes.hpp"

namespace tegula::detail::cpu {

/// x = op(A) x, or op(A)^-1 x.
template <Scalar T>
void apply_triangle_to_column(bool inverse, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> x);

}  // namespace tegula::detail::cpu
