// What the bodies of a matrix-vector product share. The ordered mode is defined in <tegula/gemv.hpp>.
#pragma once

#include <cmath>

#include <tegula/gemv.hpp>

#include "runtime/block.hpp"

/// As `TEGULA_FOR_EACH_SCALAR`, with the halves.
#define TEGULA_FOR_EACH_STORABLE(each) TEGULA_FOR_EACH_SCALAR(each) each(Float16) each(BFloat16)

namespace tegula::detail {

/// The partial sums of an entry in the ordered mode.
inline constexpr int ordered_parts = 32;

/// Y += A X, or Y += A^T X, column by column. In the ordered mode a column of Y holds partial sum 0 of all its entries,
/// then partial sum 1, and so on.
struct GemvSettings {
  bool across = false;     ///< Whether A is transposed, so that an entry of Y is a product with one of its columns.
  bool conjugate = false;  ///< Of A.
  bool fresh = false;      ///< Y is not read.
  bool subtract = false;   ///< Not in the ordered mode.
  bool ordered = false;
  int phase = 0;  ///< The partial sum that the first term goes to.
  /// Unless it is empty, each column of X has a matrix of its own with this shape, in that column of A.
  Shape each{};
  GemvLaunch launch{};

  template <class S>
  [[nodiscard]] TEGULA_HOST_DEVICE Block<const S> matrix(Block<const S> a, Index column) const {
    return each.rows == 0 ? a : Block<const S>{&a(0, column), each.rows, each.cols, each.rows};
  }

  /// The first term of a partial sum.
  [[nodiscard]] TEGULA_HOST_DEVICE int first_term(int part) const {
    return (part + ordered_parts - phase) % ordered_parts;
  }
};

/// a x + s, for any type that is laid out as one or two `R`.
template <class R, class T>
TEGULA_HOST_DEVICE T multiply_add(T a, T x, T s) {
  if constexpr (std::same_as<R, T>) {
    return std::fma(a, x, s);
  } else {
    const R* const p = reinterpret_cast<const R*>(&a);
    const R* const q = reinterpret_cast<const R*>(&x);
    const R* const r = reinterpret_cast<const R*>(&s);
    return {std::fma(-p[1], q[1], std::fma(p[0], q[0], r[0])), std::fma(p[1], q[0], std::fma(p[0], q[1], r[1]))};
  }
}

/// The sum of the parts of an entry whose numbers are `first` modulo `Step`, in the order of the ordered mode.
template <int Step = 1, class T>
TEGULA_HOST_DEVICE T sum_of_parts(const T* first, Index distance) {
  if constexpr (Step == ordered_parts) {
    return *first;
  } else {
    return sum_of_parts<2 * Step>(first, distance) + sum_of_parts<2 * Step>(first + (Step * distance), distance);
  }
}

/// y = alpha s + beta y.
template <class R, class T>
struct FinishEntry {
  T alpha;
  T beta;
  bool reads_y;

  TEGULA_HOST_DEVICE void operator()(Index i, Index j, Block<const T> sums, Block<T> y) const {
    const T sum = sums.rows == y.rows ? sums(i, j) : sum_of_parts(&sums(i, j), y.rows);
    y(i, j) = multiply_add<R>(alpha, sum, reads_y ? multiply_add<R>(beta, y(i, j), T{}) : T{});
  }
};

}  // namespace tegula::detail
