#pragma once

#include "codelets/cpu/simd.hpp"
#include "codelets/cuda/householder.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// QR of a block as a chain of leaves, which leaves R in its top rows. `codelets/cuda/householder.hpp` has the format.
template <Scalar T>
struct FactorLeaves {
  static constexpr auto name = "factor_leaves";
  static constexpr bool panel = true;
  Index leaf_rows;

  void cpu(InOut<T> a, Out<T> tau) const { cpu::simd::factor_leaves<T>(leaf_rows, a, tau); }
  void cuda(Gpu& gpu, InOut<T> a, Out<T> tau) const { cuda::factor_leaves<T>(gpu, leaf_rows, a, tau); }
  [[nodiscard]] double flops(Shape a, Shape tau) const {
    return fma_flops<T> * a.area() * static_cast<double>(tau.rows);
  }
};

/// C = op(Q) C, for the Q that `FactorLeaves` left.
template <Scalar T>
struct ApplyLeaves {
  static constexpr auto name = "apply_leaves";
  Op op;
  Index leaf_rows;

  void cpu(In<T> v, In<T> tau, InOut<T> c) const { cpu::simd::apply_leaves<T>(op, leaf_rows, v, tau, c); }
  void cuda(Gpu& gpu, In<T> v, In<T> tau, InOut<T> c) const { cuda::apply_leaves<T>(gpu, op, leaf_rows, v, tau, c); }
  [[nodiscard]] double flops(Shape v, Shape tau, Shape c) const {
    return fma_flops<T> * ((2 * c.area() * static_cast<double>(tau.rows)) + (8 * v.area()));
  }
};

}  // namespace tegula::detail
