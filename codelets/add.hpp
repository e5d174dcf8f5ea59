#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/blas.hpp"

namespace tegula::detail {

/// B += A.
template <Scalar T>
struct Add {
  static constexpr auto name = "add";

  void cpu(In<T> a, InOut<T> b) const { cpu::add<T>(a, b); }
  void cuda(Gpu& gpu, In<T> a, InOut<T> b) const { cuda::add<T>(gpu, 1, a, 1, b); }
};

}  // namespace tegula::detail
