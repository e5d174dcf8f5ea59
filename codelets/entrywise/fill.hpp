#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail {

/// Zeros, with `value` where j - i equals `diagonal`.
template <Scalar T>
struct Fill {
  static constexpr auto name = "fill";
  T value;
  Index diagonal;

  void cpu(Out<T> a) const { cpu::fill<T>(0, value, diagonal, a); }
  void cuda(Gpu& gpu, Out<T> a) const { cuda::fill<T>(gpu, 0, value, diagonal, a); }
};

}  // namespace tegula::detail
