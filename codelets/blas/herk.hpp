#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// C -= op(A) op(A)^H, in one triangle.
template <Scalar T>
struct Herk {
  static constexpr auto name = "herk";
  Uplo uplo;
  Op op;
  Precision precision;

  void cpu(In<T> a, InOut<T> c) const { cpu::herk<T>(uplo, op, a, c); }
  void cuda(Gpu& gpu, In<T> a, InOut<T> c) const { cuda::herk<T>(gpu, uplo, op, a, c, precision); }
  [[nodiscard]] double flops(Shape a, Shape c) const {
    return fma_flops<T> * a.area() * static_cast<double>(c.cols) / 2;
  }
};

}  // namespace tegula::detail
