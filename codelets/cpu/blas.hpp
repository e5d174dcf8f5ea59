// BLAS on blocks of host memory, by the kernels of `direct.hpp` where those are faster. Empty blocks are valid.
#pragma once

#include "runtime/block.hpp"

namespace tegula::detail::cpu {

/// C = alpha op(A) op(B) + beta C. C is not read when beta is zero.
template <Scalar T>
void gemm(Op op_a, Op op_b, T alpha, ConstBlock<T> a, ConstBlock<T> b, T beta, Block<T> c);

/// Y += A X and Z += A^H U, in one pass through A. The others have few columns, or none if a product is not wanted.
template <Scalar T>
void thin_products(ConstBlock<T> a, ConstBlock<T> x, Block<T> y, ConstBlock<T> u, Block<T> z);

/// C -= op(A) op(A)^H in the triangle `uplo`, with op none or the adjoint.
template <Scalar T>
void herk(Uplo uplo, Op op, ConstBlock<T> a, Block<T> c);

/// C -= A B^H + B A^H in the lower triangle.
template <Scalar T>
void her2k(ConstBlock<T> a, ConstBlock<T> b, Block<T> c);

/// C = alpha B A + beta C, for a Hermitian A of which only the lower triangle and the real part of the diagonal are
/// read.
template <Scalar T>
void hemm(T alpha, ConstBlock<T> b, ConstBlock<T> a, T beta, Block<T> c);

/// The row of a column's first entry with the largest |re| + |im|.
template <Scalar T>
Index iamax(ConstBlock<T> x);

/// x -= L u for columns x and u, and then the same.
template <Scalar T>
Index update_column(ConstBlock<T> l, ConstBlock<T> u, Block<T> x);

/// B = op(A)^-1 B, or B op(A)^-1.
template <Scalar T>
void trsm(Side side, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> b);

/// B = alpha op(A) B, or alpha B op(A).
template <Scalar T>
void trmm(Side side, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> b, T alpha = 1);

/// The name and version of the BLAS, where it tells them.
std::string blas_version();

}  // namespace tegula::detail::cpu
