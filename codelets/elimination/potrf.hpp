#pragma once

#include "codelets/cpu/elimination.hpp"
#include "codelets/cuda/elimination.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// The Cholesky factor of a block, in its triangle `uplo`. `failed` gets the first pivot that is not positive, or -1.
template <Scalar T>
struct Potrf {
  static constexpr auto name = "potrf";
  static constexpr bool panel = true;
  Uplo uplo;

  void cpu(InOut<T> a, Out<Index> failed) const { failed(0, 0) = cpu::factor_cholesky<T>(uplo, a); }
  void cuda(Gpu& gpu, InOut<T> a, Out<Index> failed) const { cuda::factor_cholesky<T>(gpu, uplo, a, failed); }
  [[nodiscard]] double flops(Shape a, Shape /*failed*/) const {
    return fma_flops<T> * a.area() * static_cast<double>(a.cols) / 6;
  }
};

}  // namespace tegula::detail
