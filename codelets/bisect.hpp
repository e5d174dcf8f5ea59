#pragma once

#include "codelets/cuda/tridiagonal.hpp"
#include "codelets/sturm.hpp"

namespace tegula::detail {

/// The eigenvalues of a tridiagonal matrix from place `first` on. See `codelets/sturm.hpp`.
struct Bisect {
  static constexpr auto name = "bisect";
  static constexpr bool on_device = true;
  Index first;

  void cpu(In<double> t, Out<double> values) const {
    for (Index k = 0; k < values.rows; ++k) values(k, 0) = bisect(t, first + k);
  }
  void cuda(Gpu& gpu, In<double> t, Out<double> values) const { cuda::bisect(gpu, t, first, values); }
  // NOLINTNEXTLINE(*-to-static): it is a member like the bodies.
  [[nodiscard]] double flops(Shape t, Shape values) const { return 64 * t.area() * values.area(); }
};

}  // namespace tegula::detail
