#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// How a triangle acts on a block.
struct TriangularAction {
  Side side;
  Uplo uplo;
  Op op;
  Diagonal diagonal = Diagonal::stored;

  /// In multiply-adds.
  [[nodiscard]] static double work(Shape a, Shape b) { return static_cast<double>(a.rows) * b.area() / 2; }
};

/// B = op(A)^-1 B, or B op(A)^-1.
template <Scalar T>
struct Trsm : TriangularAction {
  static constexpr auto name = "trsm";

  void cpu(In<T> a, InOut<T> b) const { cpu::trsm<T>(side, uplo, op, diagonal, a, b); }
  void cuda(Gpu& gpu, In<T> a, InOut<T> b) const { cuda::trsm<T>(gpu, side, uplo, op, diagonal, a, b); }
  [[nodiscard]] double flops(Shape a, Shape b) const { return fma_flops<T> * work(a, b); }
};

/// B = op(A) B, or B op(A).
template <Scalar T>
struct Trmm : TriangularAction {
  static constexpr auto name = "trmm";

  void cpu(In<T> a, InOut<T> b) const { cpu::trmm<T>(side, uplo, op, diagonal, a, b); }
  void cuda(Gpu& gpu, In<T> a, InOut<T> b) const { cuda::trmm<T>(gpu, side, uplo, op, diagonal, a, b); }
  [[nodiscard]] double flops(Shape a, Shape b) const { return fma_flops<T> * work(a, b); }
};

}  // namespace tegula::detail
