#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail {

/// A copy in another precision, or a complex copy of a real block.
template <Storable From, Storable To>
struct Convert {
  static constexpr auto name = "convert";

  void cpu(In<From> from, Out<To> to) const { cpu::convert<From, To>(from, to); }
  void cuda(Gpu& gpu, In<From> from, Out<To> to) const { cuda::convert<From, To>(gpu, from, to); }
};

}  // namespace tegula::detail
