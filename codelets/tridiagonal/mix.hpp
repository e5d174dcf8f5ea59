#pragma once

#include <memory>

#include "codelets/cpu/tridiagonal.hpp"
#include "codelets/cuda/tridiagonal.hpp"

namespace tegula::detail {

// The two halves of a merge, for some rows of a basis whose columns have been gathered.

template <std::floating_point R>
struct RotateColumns {
  static constexpr auto name = "rotate_columns";
  std::shared_ptr<const cpu::Gathered> gathered;

  void cpu(InOut<R> y) const { cpu::rotate_columns<R>(gathered->rotations, y); }
  void cuda(Gpu& gpu, InOut<R> y) const { cuda::rotate_columns<R>(gpu, gathered->rotations, y); }
};

/// The vectors of the roots from `first` on.
template <std::floating_point R>
struct MultiplyCauchy {
  static constexpr auto name = "multiply_cauchy";
  std::shared_ptr<const cpu::Gathered> gathered;
  Index first;

  void cpu(In<R> y, Out<R> x) const { cpu::multiply_cauchy<R>(y, gathered->cauchy, first, x); }
  void cuda(Gpu& gpu, In<R> y, Out<R> x) const { cuda::multiply_cauchy<R>(gpu, y, gathered->cauchy, first, x); }
  /// Of the plain product. What a core saves of them depends on how the roots are spread.
  [[nodiscard]] double flops(Shape y, Shape x) const { return 2 * y.area() * static_cast<double>(x.cols); }
};

}  // namespace tegula::detail
