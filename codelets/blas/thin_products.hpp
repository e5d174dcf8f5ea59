#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// Y += op(A) X, where X has few columns, and op is none or the adjoint.
template <Scalar T>
struct ThinProduct {
  static constexpr auto name = "thin_product";
  Op op;

  void cpu(In<T> a, In<T> x, InOut<T> y) const {
    if (op == Op::none) return cpu::thin_products<T>(a, x, y, {}, {});
    cpu::thin_products<T>(a, {}, {}, x, y);
  }
  void cuda(Gpu& gpu, In<T> a, In<T> x, InOut<T> y) const { cuda::gemm<T>(gpu, op, Op::none, 1, a, x, 1, y); }
  [[nodiscard]] double flops(Shape a, Shape x, Shape /*y*/) const {
    return fma_flops<T> * a.area() * static_cast<double>(x.cols);
  }
};

/// Y += A X and Z += A^H U for a block A of a Hermitian matrix, which stands for its mirror image too.
template <Scalar T>
struct MirroredThinProducts {
  static constexpr auto name = "mirrored_thin_products";

  void cpu(In<T> a, In<T> x, InOut<T> y, In<T> u, InOut<T> z) const { cpu::thin_products<T>(a, x, y, u, z); }
  void cuda(Gpu& gpu, In<T> a, In<T> x, InOut<T> y, In<T> u, InOut<T> z) const {
    cuda::gemm<T>(gpu, Op::none, Op::none, 1, a, x, 1, y);
    cuda::gemm<T>(gpu, Op::adjoint, Op::none, 1, a, u, 1, z);
  }
  [[nodiscard]] double flops(Shape a, Shape x, Shape /*y*/, Shape /*u*/, Shape /*z*/) const {
    return 2 * fma_flops<T> * a.area() * static_cast<double>(x.cols);
  }
};

}  // namespace tegula::detail
