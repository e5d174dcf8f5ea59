#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cpu/householder.hpp"
#include "codelets/cuda/householder.hpp"
#include "codelets/entrywise/split_triangles.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// Turns the top of an orthonormal Q into the top of the V with the same span, and gives its T. R gets the signs that
/// go with them. The rest of V is the rest of Q times U^-1.
template <Scalar T>
struct Reconstruct {
  static constexpr auto name = "reconstruct";
  static constexpr bool panel = true;

  void cpu(InOut<T> q, InOut<T> r, Out<T> t, Out<T> u) const {
    cpu::reconstruct_reflectors<T>(q, r, t);
    cpu::copy<T>({}, q, u);
    cpu::copy<T>({.part = {Part::Kind::strictly_lower}}, u, q);
  }

  void cuda(Gpu& gpu, InOut<T> q, InOut<T> r, Out<T> t, Out<T> u) const {
    cuda::reconstruct_reflectors<T>(gpu, q, r, t);
    cuda::split_triangles<T>(gpu, q, u);
  }

  [[nodiscard]] double flops(Shape q, Shape /*r*/, Shape /*t*/, Shape /*u*/) const {
    return fma_flops<T> * q.area() * static_cast<double>(q.cols);
  }
};

}  // namespace tegula::detail
