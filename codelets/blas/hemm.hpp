#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// C = alpha B A + beta C, for a Hermitian A that is given by its lower triangle.
template <Scalar T>
struct Hemm {
  static constexpr auto name = "hemm";
  T alpha, beta;

  void cpu(In<T> b, In<T> a, InOut<T> c) const { cpu::hemm<T>(alpha, b, a, beta, c); }
  void cuda(Gpu& gpu, In<T> b, In<T> a, InOut<T> c) const { cuda::hemm<T>(gpu, alpha, b, a, beta, c); }
  [[nodiscard]] double flops(Shape b, Shape a, Shape /*c*/) const {
    return fma_flops<T> * a.area() * static_cast<double>(b.rows);
  }
};

}  // namespace tegula::detail
