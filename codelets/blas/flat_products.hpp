#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cpu/spectral.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// Y += X op(A), where X has few rows. A fresh sum is not read.
template <Scalar T>
struct FlatProduct {
  static constexpr auto name = "flat_product";
  Op op;
  bool fresh;

  void cpu(In<T> x, In<T> a, InOut<T> y) const {
    if (fresh) cpu::fill<T>(0, 0, 0, y);
    if (op == Op::none) return cpu::simd::flat_products<T>(a, x, y, {}, {});
    cpu::simd::flat_products<T>(a, {}, {}, x, y);
  }
  void cuda(Gpu& gpu, In<T> x, In<T> a, InOut<T> y) const {
    cuda::gemm<T>(gpu, Op::none, op, 1, x, a, fresh ? 0 : 1, y);
  }
  [[nodiscard]] double flops(Shape x, Shape a, Shape /*y*/) const {
    return fma_flops<T> * a.area() * static_cast<double>(x.rows);
  }
};

/// Y += X A and Z += U A^H for a block A of a Hermitian matrix, which stands for its mirror image too. The others have
/// few rows. A fresh sum is not read.
template <Scalar T>
struct MirroredProducts {
  static constexpr auto name = "mirrored_products";
  bool fresh_y, fresh_z;

  void cpu(In<T> a, In<T> x, InOut<T> y, In<T> u, InOut<T> z) const {
    if (fresh_y) cpu::fill<T>(0, 0, 0, y);
    if (fresh_z) cpu::fill<T>(0, 0, 0, z);
    cpu::simd::flat_products<T>(a, x, y, u, z);
  }
  void cuda(Gpu& gpu, In<T> a, In<T> x, InOut<T> y, In<T> u, InOut<T> z) const {
    cuda::gemm<T>(gpu, Op::none, Op::none, 1, x, a, fresh_y ? 0 : 1, y);
    cuda::gemm<T>(gpu, Op::none, Op::adjoint, 1, u, a, fresh_z ? 0 : 1, z);
  }
  [[nodiscard]] double flops(Shape a, Shape x, Shape /*y*/, Shape /*u*/, Shape /*z*/) const {
    return 2 * fma_flops<T> * a.area() * static_cast<double>(x.rows);
  }
};

}  // namespace tegula::detail
