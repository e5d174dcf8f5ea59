#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cuda/blas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// C -= V W, where C is a stack of blocks: the second half of a block reflector's update.
template <Scalar T>
struct Subtract {
  static constexpr auto name = "subtract";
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
