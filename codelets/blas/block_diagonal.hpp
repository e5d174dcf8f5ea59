#pragma once

#include <vector>

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// C = W^H B for a block diagonal W, whose squares stand side by side at the top of `blocks`.
template <Scalar T>
struct BlockDiagonalProduct {
  static constexpr auto name = "block_diagonal_product";

  /// Neighbours of one order.
  struct Run {
    Index first;
    Index order;
    Index count;
  };
  std::vector<Run> runs;

  void cpu(In<T> blocks, In<T> b, Out<T> c) const {
    for (const auto& [first, order, count] : runs) {
      for (Index i = first; i < first + (count * order); i += order)
        cpu::gemm<T>(Op::adjoint, Op::none, 1, blocks.block(0, i, order, order), b.row_range(i, order), 0,
                     c.row_range(i, order));
    }
  }
  void cuda(Gpu& gpu, In<T> blocks, In<T> b, Out<T> c) const {
    for (const auto& [first, order, count] : runs) {
      cuda::gemm_batch<T>(gpu, {count, order * blocks.ld, order, order}, Op::adjoint, 1,
                          blocks.block(0, first, order, order), b.row_range(first, order), 0,
                          c.row_range(first, order));
    }
  }
  [[nodiscard]] double flops(Shape blocks, Shape b, Shape /*c*/) const {
    return fma_flops<T> * b.area() * static_cast<double>(blocks.rows);
  }
};

}  // namespace tegula::detail
