// The two halves of the update by a block reflector (`larfb`). A sum over the ranks lies between them.
#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// W = V^H C, where C is a stack of blocks.
template <Scalar T>
struct InnerProduct {
  static constexpr auto name = "inner_product";
  Precision precision;

  void cpu(In<T> v, List<In<T>> c, Out<T> w) const {
    for (Index row = 0; const In<T>& block : c) {
      cpu::gemm<T>(Op::adjoint, Op::none, 1, v.row_range(row, block.rows), block, row == 0 ? 0 : 1, w);
      row += block.rows;
    }
  }

  void cuda(Gpu& gpu, In<T> v, List<In<T>> c, Out<T> w) const {
    for (Index row = 0; const In<T>& block : c) {
      cuda::gemm<T>(gpu, Op::adjoint, Op::none, 1, v.row_range(row, block.rows), block, row == 0 ? 0 : 1, w, precision);
      row += block.rows;
    }
  }

  [[nodiscard]] double flops(Shape v, Shape c, Shape /*w*/) const {
    return fma_flops<T> * v.area() * static_cast<double>(c.cols);
  }
};

/// C -= V W, where C is a stack of blocks.
template <Scalar T>
struct RankUpdate {
  static constexpr auto name = "rank_update";
  Precision precision;

  void cpu(In<T> v, In<T> w, List<InOut<T>> c) const {
    for (Index row = 0; const InOut<T>& block : c) {
      cpu::gemm<T>(Op::none, Op::none, -1, v.row_range(row, block.rows), w, 1, block);
      row += block.rows;
    }
  }

  void cuda(Gpu& gpu, In<T> v, In<T> w, List<InOut<T>> c) const {
    for (Index row = 0; const InOut<T>& block : c) {
      cuda::gemm<T>(gpu, Op::none, Op::none, -1, v.row_range(row, block.rows), w, 1, block, precision);
      row += block.rows;
    }
  }

  [[nodiscard]] double flops(Shape v, Shape w, Shape /*c*/) const {
    return fma_flops<T> * v.area() * static_cast<double>(w.cols);
  }
};

}  // namespace tegula::detail
