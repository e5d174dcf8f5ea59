#pragma once

#include <limits>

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

/// Makes the zeros on the diagonal of a U so large that dividing by them leaves zeros in L.
template <Scalar T>
struct RaiseZeroPivots {
  static constexpr auto name = "raise_zero_pivots";

  void cpu(InOut<T> u) const {
    using Limits = std::numeric_limits<Real<T>>;
    for (Index k = 0; k < u.cols; ++k) u(k, k) = std::abs(u(k, k)) < Limits::min() ? T{Limits::infinity()} : u(k, k);
  }
};

}  // namespace tegula::detail
