#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// Makes a square block its own Hermitian part, and gives a copy of that.
template <Scalar T>
struct Symmetrize {
  static constexpr auto name = "symmetrize";

  void cpu(InOut<T> a, Out<T> part) const {
    for (Index j = 0; j < a.cols; ++j) {
      for (Index i = 0; i < a.rows; ++i) part(i, j) = (a(i, j) + conjugate(a(j, i))) / Real<T>{2};
    }
    cpu::copy<T>({}, part, a);
  }
  void cuda(Gpu& gpu, InOut<T> a, Out<T> part) const {
    cuda::copy<T>(gpu, {.transpose = true, .conjugate = true}, a, part);
    cuda::add<T>(gpu, 0.5, a, 0.5, part);
    cuda::copy<T>(gpu, {}, part, a);
  }
};

}  // namespace tegula::detail
