#pragma once

#include "codelets/cpu/ldl.hpp"
#include "codelets/cuda/ldl.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

// In these, `mirror` is the op that leaves A as it is. X is L D, conjugated if that op is the transpose, so that the
// update is always A -= L X^H.

/// P A P^T = L D op(L) for a lower triangle, with the complete pivoting of Bunch and Parlett, so that the largest
/// pivots come first. A becomes L. The columns of `order` are LAPACK's swaps, and the permutation that they make. A
/// pivot that is next to underflow is given as zero, but has a finite inverse.
template <Scalar T>
struct PivotBlock {
  static constexpr auto name = "pivot_block";
  static constexpr bool panel = true;
  Op mirror;

  void cpu(InOut<T> a, Out<T> x, Out<T> pivots, Out<Index> order) const {
    cpu::pivot_block<T>(mirror, a, x, pivots, order);
  }
  [[nodiscard]] double flops(Shape a, Shape /*x*/, Shape /*pivots*/, Shape /*order*/) const {
    return fma_flops<T> * a.area() * static_cast<double>(a.cols) / 6;
  }
};

/// L and X for some rows of A under such a block, whose L is `top`. After a failure on another rank the pivots and
/// their order may hold anything, and even then nothing outside the blocks is touched.
template <Scalar T>
struct LdlMultipliers {
  static constexpr auto name = "ldl_multipliers";
  Op mirror;

  void cpu(In<T> top, In<T> pivots, In<Index> order, In<T> a, Out<T> l, Out<T> x) const {
    cpu::ldl_multipliers<T>(mirror, top, pivots, order.col_range(1, 1), a, l, x);
  }
  void cuda(Gpu& gpu, In<T> top, In<T> pivots, In<Index> order, In<T> a, Out<T> l, Out<T> x) const {
    cuda::ldl_multipliers<T>(gpu, mirror, top, pivots, order.col_range(1, 1), a, l, x);
  }
  [[nodiscard]] double flops(Shape top, Shape /*pivots*/, Shape /*order*/, Shape a, Shape /*l*/, Shape /*x*/) const {
    return fma_flops<T> * a.area() * static_cast<double>(top.rows) / 2;
  }
};

}  // namespace tegula::detail
