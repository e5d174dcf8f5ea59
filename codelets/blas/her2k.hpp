#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// C -= A B^H + B A^H, in the lower triangle.
template <Scalar T>
struct Her2k {
  static constexpr auto name = "her2k";

  void cpu(In<T> a, In<T> b, InOut<T> c) const { cpu::her2k<T>(a, b, c); }
  void cuda(Gpu& gpu, In<T> a, In<T> b, InOut<T> c) const { cuda::her2k<T>(gpu, a, b, c); }
  [[nodiscard]] double flops(Shape a, Shape /*b*/, Shape c) const {
    return fma_flops<T> * a.area() * static_cast<double>(c.cols);
  }
};

}  // namespace tegula::detail
