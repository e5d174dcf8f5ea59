#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/blas.hpp"

namespace tegula::detail {

/// B += alpha A.
template <Scalar T>
struct Add {
  static constexpr auto name = "add";
  Real<T> alpha = 1;

  void cpu(In<T> a, InOut<T> b) const { cpu::add<T>(alpha, a, b); }
  void cuda(Gpu& gpu, In<T> a, InOut<T> b) const { cuda::add<T>(gpu, alpha, a, 1, b); }
};

}  // namespace tegula::detail
