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

/// Copies a part, and does not touch the rest.
template <Scalar T>
struct CopyPart {
  static constexpr auto name = "copy_part";
  Part part;

  void cpu(In<T> from, InOut<T> to) const { cpu::copy<T>({.part = part, .keep_rest = true}, from, to); }
  void cuda(Gpu& gpu, In<T> from, InOut<T> to) const {
    cuda::copy<T>(gpu, {.part = part, .keep_rest = true}, from, to);
  }
};

}  // namespace tegula::detail
