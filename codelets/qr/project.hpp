#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// W = V^H C, where C is a stack of blocks: the first half of a block reflector's update.
template <Scalar T>
struct Project {
  static constexpr auto name = "project";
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

}  // namespace tegula::detail
