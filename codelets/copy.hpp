#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail {

/// to = transform(from).
template <Scalar T>
struct Copy {
  static constexpr auto name = "copy";
  Transform transform{};

  void cpu(In<T> from, Out<T> to) const { cpu::copy<T>(transform, from, to); }
  void cuda(Gpu& gpu, In<T> from, Out<T> to) const { cuda::copy<T>(gpu, transform, from, to); }
};

}  // namespace tegula::detail
