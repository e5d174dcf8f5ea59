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

/// B += each A, in order.
template <Scalar T>
struct AddAll {
  static constexpr auto name = "add_all";

  void cpu(List<In<T>> terms, InOut<T> b) const {
    for (const In<T>& a : terms) Add<T>{}.cpu(a, b);
  }
  void cuda(Gpu& gpu, List<In<T>> terms, InOut<T> b) const {
    for (const In<T>& a : terms) Add<T>{}.cuda(gpu, a, b);
  }
};

}  // namespace tegula::detail
