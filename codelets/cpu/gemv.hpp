// Matrix-vector products, compiled for several instruction sets and chosen when the program runs.
#pragma once

#include "codelets/blas/gemv_settings.hpp"
#include "codelets/modes.hpp"

namespace tegula::detail::cpu {

template <Storable S>
void gemv(const GemvSettings& settings, Block<const S> a, Block<const Widened<S>> x, Block<Widened<S>> y);

/// Y = alpha S + beta Y
template <Scalar T>
void finish_gemv(T alpha, Block<const T> sums, T beta, Block<T> y);

/// x = op(A) x, or op(A)^-1 x, for one column.
template <Scalar T>
void apply_triangle_to_column(bool inverse, Uplo uplo, Op op, Diagonal diagonal, Block<const T> a, Block<T> x);

}  // namespace tegula::detail::cpu
