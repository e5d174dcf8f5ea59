#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail {

/// Sets to zero the entries that are no larger than `noise`.
template <Scalar T>
struct Flush {
  static constexpr auto name = "flush";
  Real<T> noise;

  void cpu(InOut<T> a) const { cpu::flush<T>(noise, a); }
  void cuda(Gpu& gpu, InOut<T> a) const { cuda::flush<T>(gpu, noise, a); }
};

}  // namespace tegula::detail
