// Products whose left factor is so small that a vector would be mostly empty. It stays in registers, and the columns of
// the other stream past it.
#pragma once

#include "runtime/block.hpp"

namespace tegula::detail::cpu {

inline constexpr Index tiny_order = 4;

/// Whether that is the faster way for a left factor of this shape and so many columns.
inline bool is_tiny_factor(Shape a, Index cols) {
  return a.rows <= tiny_order && a.cols > 0 && a.cols <= tiny_order && cols >= 1024;
}

/// C = alpha op(A) B + beta C. C is not read when beta is zero, and may then be B.
template <Scalar T>
void multiply_by_tiny(T alpha, Op op, ConstBlock<T> a, ConstBlock<T> b, T beta, Block<T> c);

}  // namespace tegula::detail::cpu
