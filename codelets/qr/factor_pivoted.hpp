#pragma once

#include "codelets/cpu/simd.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// The QR of one tile, with column pivoting.
template <Scalar T>
struct FactorPivoted {
  static constexpr auto name = "factor_pivoted";
  static constexpr bool panel = true;

  void cpu(InOut<T> a, Out<T> tau, Out<Index> swaps) const { cpu::simd::factor_pivoted<T>(a, tau.data, swaps.data); }

  [[nodiscard]] double flops(Shape a, Shape tau, Shape /*swaps*/) const {
    return fma_flops<T> * a.area() * static_cast<double>(tau.rows);
  }
};

}  // namespace tegula::detail
