#pragma once

#include "codelets/cpu/simd.hpp"
#include "codelets/cuda/givens.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// Folds a block into a triangle by rotations. `codelets/cuda/givens.hpp` has their format.
template <Scalar T>
struct Annihilate {
  static constexpr auto name = "annihilate";
  static constexpr bool panel = true;
  bool seed;

  void cpu(InOut<T> r, In<T> a, Out<T> rotations) const { cpu::simd::annihilate<T>(seed, r, a, rotations); }
  void cuda(Gpu& gpu, InOut<T> r, In<T> a, Out<T> rotations) const { cuda::annihilate<T>(gpu, seed, r, a, rotations); }
  [[nodiscard]] double flops(Shape r, Shape a, Shape /*rotations*/) const {
    return 2 * fma_flops<T> * a.area() * static_cast<double>(r.cols);
  }
};

/// Applies such rotations as the adjoint of Q, or undoes them as Q.
template <Scalar T>
struct Rotate {
  static constexpr auto name = "rotate";
  Op op;

  void cpu(In<T> rotations, InOut<T> top, InOut<T> c) const { cpu::simd::rotate<T>(op, rotations, top, c); }
  void cuda(Gpu& gpu, In<T> rotations, InOut<T> top, InOut<T> c) const { cuda::rotate<T>(gpu, op, rotations, top, c); }
  [[nodiscard]] double flops(Shape rotations, Shape /*top*/, Shape c) const {
    return 4 * fma_flops<T> * rotations.area() * static_cast<double>(c.cols);
  }
};

}  // namespace tegula::detail
