#pragma once

#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// The factors of an update of rank 2 b: X = [V, W, V] with W = Y^H - alpha V S. The second V is left out where X has
/// no room for it.
template <Scalar T>
struct CompletePair {
  static constexpr auto name = "complete_pair";
  static constexpr Transform adjoint{.transpose = true, .conjugate = true};
  Real<T> alpha;

  void cpu(In<T> v, In<T> y, In<T> s, Out<T> x) const {
    for (Index j = 0; j < x.cols; j += v.cols + y.rows) cpu::copy<T>({}, v, x.col_range(j, v.cols));
    cpu::copy<T>(adjoint, y, x.col_range(v.cols, y.rows));
    cpu::gemm<T>(Op::none, Op::none, -alpha, v, s, 1, x.col_range(v.cols, y.rows));
  }
  void cuda(Gpu& gpu, In<T> v, In<T> y, In<T> s, Out<T> x) const {
    for (Index j = 0; j < x.cols; j += v.cols + y.rows) cuda::copy<T>(gpu, {}, v, x.col_range(j, v.cols));
    cuda::copy<T>(gpu, adjoint, y, x.col_range(v.cols, y.rows));
    cuda::gemm<T>(gpu, Op::none, Op::none, -alpha, v, s, 1, x.col_range(v.cols, y.rows));
  }
  [[nodiscard]] double flops(Shape v, Shape /*y*/, Shape s, Shape /*x*/) const {
    return fma_flops<T> * v.area() * static_cast<double>(s.cols);
  }
};

}  // namespace tegula::detail
