#pragma once

#include "codelets/cuda/arithmetic.hpp"

namespace tegula::detail {

/// The real or the imaginary parts within a part of a complex block, and zeros elsewhere.
template <std::floating_point R>
struct TakeComponent {
  static constexpr auto name = "take_component";
  Component component;
  Part part;

  void cpu(In<std::complex<R>> from, Out<R> to) const {
    for (Index j = 0; j < to.cols; ++j) {
      const Index first = part.first_row(j, to.rows);
      const Index end = part.end_row(j, to.rows);
      const R* const reals = reinterpret_cast<const R*>(&from(0, j)) + (component == Component::real ? 0 : 1);
      for (Index i = 0; i < to.rows; ++i) to(i, j) = first <= i && i < end ? reals[2 * i] : 0;
    }
  }
  void cuda(Gpu& gpu, In<std::complex<R>> from, Out<R> to) const {
    cuda::take_component<R>(gpu, component, part, from, to);
  }
};

/// Writes them, and leaves the rest alone. Real parts come with imaginary parts of zero.
template <std::floating_point R>
struct PutComponent {
  static constexpr auto name = "put_component";
  Component component;
  Part part;

  void cpu(In<R> from, InOut<std::complex<R>> to) const {
    for (Index j = 0; j < to.cols; ++j) {
      const Index end = part.end_row(j, to.rows);
      for (Index i = part.first_row(j, to.rows); i < end; ++i)
        to(i, j) = component == Component::real ? from(i, j) : std::complex(to(i, j).real(), from(i, j));
    }
  }
  void cuda(Gpu& gpu, In<R> from, InOut<std::complex<R>> to) const {
    cuda::put_component<R>(gpu, component, part, from, to);
  }
};

}  // namespace tegula::detail
