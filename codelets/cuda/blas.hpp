// cuBLAS on blocks of device memory, with the signatures of `codelets/cpu/blas.hpp`. Empty blocks are valid.
#pragma once

#include "codelets/modes.hpp"
#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

/// C = alpha op(A) op(B) + beta C. `Precision::tf32` has an effect only for f32 and c64 on a device that has TF32.
template <Scalar T>
void gemm(Gpu& gpu, Op op_a, Op op_b, T alpha, ConstBlock<T> a, ConstBlock<T> b, T beta, Block<T> c,
          Precision precision = Precision::full);

/// Products of one shape. Each operand starts so many entries after that of the product before.
struct Batch {
  Index count;
  Index a_step;
  Index b_step;
  Index c_step;
};

/// C = alpha op(A) B + beta C for each product, given the blocks of the first. B has rows, and no two C share an entry.
template <Scalar T>
void gemm_batch(Gpu& gpu, const Batch& batch, Op op_a, T alpha, ConstBlock<T> a, ConstBlock<T> b, T beta, Block<T> c);

/// C -= op(A) op(A)^H in the triangle `uplo`, with op none or the adjoint. The diagonal's imaginary parts become zero,
/// unless A is empty. The precision is ignored: cuBLAS's syrk and herk take no compute type, and run in full precision.
template <Scalar T>
void herk(Gpu& gpu, Uplo uplo, Op op, ConstBlock<T> a, Block<T> c, Precision precision = Precision::full);

/// C -= A B^H + B A^H in the lower triangle. The diagonal's imaginary parts become zero, unless A is empty.
template <Scalar T>
void her2k(Gpu& gpu, ConstBlock<T> a, ConstBlock<T> b, Block<T> c);

/// C = alpha B A + beta C, for a Hermitian A. Only its lower triangle and the real part of its diagonal are read.
template <Scalar T>
void hemm(Gpu& gpu, T alpha, ConstBlock<T> b, ConstBlock<T> a, T beta, Block<T> c);

/// B = op(A)^-1 B, or B op(A)^-1.
template <Scalar T>
void trsm(Gpu& gpu, Side side, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> b);

/// B = op(A) B, or B op(A).
template <Scalar T>
void trmm(Gpu& gpu, Side side, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> b);

/// B = alpha A + beta B. B is not read when beta is zero.
template <Scalar T>
void add(Gpu& gpu, T alpha, ConstBlock<T> a, T beta, Block<T> b);

}  // namespace tegula::detail::cuda
