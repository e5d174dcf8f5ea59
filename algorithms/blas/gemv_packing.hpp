// Operands that may be stored in 16 bits, in and out of a graph.
#pragma once

#include <tegula/gemv.hpp>

#include "tiles/call.hpp"

namespace tegula::detail {

/// Calls a lambda that is a template over the type that an operand is stored in.
template <Scalar T, class Action>
void with_storage(const Packed& a, const Action& action) {
  if constexpr (std::same_as<T, float>) {
    if (a.packing == Packing::f16) return action.template operator()<Float16>();
    if (a.packing == Packing::bf16) return action.template operator()<BFloat16>();
  }
  action.template operator()<T>();
}

/// The least size that an operand would hold as an infinity.
double overflow_threshold(const Packed& a);

/// to = op(from), with op none or the transpose.
template <Scalar T>
void load_widened(Call& call, const Packed& from, const Tiled<T>& to, Op op = Op::none);

/// The reverse, after `wait`.
template <Scalar T>
void store_rounded(Call& call, const Tiled<T>& from, const Packed& to, Op op = Op::none);

}  // namespace tegula::detail
