// Products and triangular solves that read their operands where they lie.
//
// A BLAS rearranges both factors of every product, and has a lock and some microseconds of its own in each call. For
// tiles that is a tenth of the time, and for the small blocks of a panel most of it.
#pragma once

#include "codelets/modes.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {

/// op(A), in any orientation.
template <Scalar T>
struct Strided {
  const T* data;
  Index down;
  Index across;
  bool conjugated;

  static Strided of(Op op, Block<const T> a) {
    return op == Op::none ? Strided{a.data, 1, a.ld, false} : Strided{a.data, a.ld, 1, op == Op::adjoint};
  }

  [[nodiscard]] const T* at(Index i, Index j) const { return data + (i * down) + (j * across); }
  [[nodiscard]] T operator()(Index i, Index j) const { return conjugated ? conjugate(*at(i, j)) : *at(i, j); }
  [[nodiscard]] Strided from(Index i, Index j) const { return {at(i, j), down, across, conjugated}; }
  [[nodiscard]] Strided transposed() const { return {data, across, down, conjugated}; }

  /// With the first n rows and columns in the opposite order.
  [[nodiscard]] Strided reversed(Index n) const { return {at(n - 1, n - 1), -down, -across, conjugated}; }
};

/// No block may be empty, except that a product may have no depth.
template <Scalar T>
struct DirectKernels {
  /// With only 16 registers, the products just beat a BLAS's where they project real columns onto a few others, and
  /// on small triangles. NEON's have not been timed, and are used for the same.
  bool always_faster;

  /// C = alpha op(A) B + beta C within the part. C is not read when beta is zero.
  void (*multiply)(T alpha, Op op, Block<const T> a, Strided<T> b, T beta, Part part, Block<T> c);

  /// B = alpha A B or alpha B A, or with the inverse of A and an alpha of one, for the triangle `uplo` of A.
  void (*apply_triangle)(bool inverse, Side side, Uplo uplo, Diagonal diagonal, T alpha, Strided<T> a, Block<T> b);

  /// x -= A u. Returns the row of the first entry with the largest |re| + |im|.
  Index (*update_column)(Block<const T> a, const T* u, T* x);

  void (*scale_column)(T factor, Block<T> x);

  /// B = A^T, or A^H.
  void (*transpose)(bool conjugate, Block<const T> a, Block<T> b);

  /// See `blas.hpp`.
  void (*thin_products)(Block<const T> a, Block<const T> x, Block<T> y, Block<const T> u, Block<T> z);
};

/// Null on a processor where the BLAS is to be used.
template <Scalar T>
const DirectKernels<T>* direct();

}  // namespace tegula::detail::cpu
