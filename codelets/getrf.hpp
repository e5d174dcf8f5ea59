#pragma once

#include "codelets/cpu/elimination.hpp"
#include "codelets/cuda/elimination.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// LU with partial pivoting of a panel that is at least as tall as wide. Step j swaps rows j and `swaps(j, 0)`.
template <Scalar T>
struct Getrf {
  static constexpr auto name = "getrf";
  static constexpr bool panel = true;

  void cpu(InOut<T> a, Out<Index> swaps) const { cpu::factor_lu<T>(a, swaps.data); }
  void cuda(Gpu& gpu, InOut<T> a, Out<Index> swaps) const { cuda::factor_lu<T>(gpu, a, swaps); }
  [[nodiscard]] double flops(Shape a, Shape /*swaps*/) const {
    return fma_flops<T> * a.area() * static_cast<double>(a.cols) / 2;
  }
};

}  // namespace tegula::detail
