#pragma once

#include <cmath>
#include <vector>

#include "codelets/cpu/merge.hpp"
#include "codelets/cuda/tridiagonal.hpp"
#include "codelets/tridiagonal/sturm.hpp"

namespace tegula::detail {

/// What `Bisect` reads, for 2^exponent T. The singular values of a bidiagonal matrix and their negatives are the
/// eigenvalues of the tridiagonal one with a zero diagonal, and d and e in turn beside it (Golub and Kahan, 1965).
struct FormSturmMatrix {
  static constexpr auto name = "form_sturm_matrix";
  cpu::Diagonals t;
  int exponent;

  void cpu(Out<double> rows) const {
    const auto entry = [&](const std::vector<double>& from, Index k) {
      return k < 0 ? 0 : std::ldexp(from[static_cast<std::size_t>(k)], exponent);
    };
    for (Index i = 0; i < rows.rows; ++i) {
      const double beside = t.bidiagonal ? entry(i % 2 == 1 ? t.d : t.e, ((i + 1) / 2) - 1) : entry(t.e, i - 1);
      rows(i, 0) = t.bidiagonal ? 0 : entry(t.d, i);
      rows(i, 1) = beside * beside;
    }
  }
};

/// The eigenvalues of a tridiagonal matrix from place `first` on. See `codelets/tridiagonal/sturm.hpp`.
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
