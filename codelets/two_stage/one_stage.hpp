#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cpu/simd.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// Reduces one tile to bidiagonal form (`gebd2`) if there is a block for the reflectors from the right, and else to
/// tridiagonal form (`hetd2`). See `codelets/cpu/simd.hpp`.
template <Scalar T>
struct ReduceInOneStage {
  static constexpr auto name = "reduce_in_one_stage";
  static constexpr bool panel = true;

  void cpu(InOut<T> a, List<Out<T>> right, Out<T> found) const {
    cpu::fill<T>(0, 0, 0, found);
    if (right.empty()) return cpu::simd::tridiagonalize<T>(a, found);
    cpu::simd::bidiagonalize<T>(a, right.front(), found);
  }

  [[nodiscard]] double flops(Shape a, Shape right, Shape /*found*/) const {
    const auto n = static_cast<double>(a.cols);
    return fma_flops<T> * (right.rows == 0 ? 1 : 2) * n * (a.area() - (n * n / 3));
  }
};

}  // namespace tegula::detail
