#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// C = alpha op(A) op(B) + beta C.
template <Scalar T>
struct Gemm {
  static constexpr auto name = "gemm";
  Op op_a, op_b;
  T alpha, beta;
  Precision precision = Precision::full;

  void cpu(In<T> a, In<T> b, InOut<T> c) const { cpu::gemm<T>(op_a, op_b, alpha, a, b, beta, c); }
  void cuda(Gpu& gpu, In<T> a, In<T> b, InOut<T> c) const {
    cuda::gemm<T>(gpu, op_a, op_b, alpha, a, b, beta, c, precision);
  }
  [[nodiscard]] double flops(Shape a, Shape /*b*/, Shape c) const {
    return fma_flops<T> * a.area() * static_cast<double>(c.cols);
  }
};

}  // namespace tegula::detail
