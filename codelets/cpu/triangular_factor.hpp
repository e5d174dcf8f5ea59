// The T of a compact WY form: H_0 H_1 ... = I - V T V^H.
#pragma once

#include "runtime/block.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {

/// On entry, column j of `t` holds V^H v_j above the diagonal, and the columns before it are final. Makes it final.
template <Scalar T>
inline void extend_triangular_factor(Block<T> t, Index j, T tau) {
  for (Index k = 0; k < j; ++k) {
    const T x = -tau * t(k, j);
    for (Index i = 0; i < k; ++i) t(i, j) += t(i, k) * x;
    t(k, j) = t(k, k) * x;
  }
  t(j, j) = tau;
  for (Index i = j + 1; i < t.rows; ++i) t(i, j) = 0;
}

}  // namespace tegula::detail::cpu
