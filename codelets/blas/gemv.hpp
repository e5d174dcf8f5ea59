#pragma once

#include "codelets/cpu/gemv.hpp"
#include "codelets/cuda/gemv.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Storable S>
struct Gemv {
  static constexpr auto name = "gemv";
  using T = Widened<S>;
  GemvSettings settings;

  void cpu(In<S> a, In<T> x, InOut<T> y) const { cpu::gemv<S>(settings, a, x, y); }
  void cuda(Gpu& gpu, In<S> a, In<T> x, InOut<T> y) const { cuda::gemv<S>(gpu, settings, a, x, y); }

  [[nodiscard]] double flops(Shape a, Shape x, Shape /*y*/) const {
    return fma_flops<T> * a.area() * static_cast<double>(settings.each.rows == 0 ? x.cols : 1);
  }
};

/// Y = alpha S + beta Y, where S is the Y of a `Gemv`.
template <Scalar T>
struct FinishGemv {
  static constexpr auto name = "finish_gemv";
  T alpha, beta;

  void cpu(In<T> sums, InOut<T> y) const { cpu::finish_gemv<T>(alpha, sums, beta, y); }
  void cuda(Gpu& gpu, In<T> sums, InOut<T> y) const { cuda::finish_gemv<T>(gpu, alpha, sums, beta, y); }
};

}  // namespace tegula::detail
