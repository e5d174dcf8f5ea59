// Moving entries between layouts. All of these are collective, and carry every bit, NaN included.
#pragma once

#include <vector>

#include <tegula/view.hpp>

namespace tegula {

namespace detail {
template <Scalar T>
TEGULA_API void copy(const View<const T>& from, const View<T>& to, Op op);

template <Scalar T>
TEGULA_API Matrix<T> copy_of(const View<const T>& from, Op op, const Distribution& distribution);

template <Scalar T>
TEGULA_API std::vector<T> gather(const View<const T>& from, int root);

template <Scalar T>
TEGULA_API void permute_lines(const View<T>& a, bool rows, const std::vector<Index>& order);
}  // namespace detail

/// to = op(from), between any two layouts. They may overlap.
template <Readable A>
void copy(const A& from, const View<ScalarOf<A>>& to, Op op = Op::none) {
  detail::copy<ScalarOf<A>>(from, to, op);
}

/// A copy with the given distribution.
template <Readable A>
Matrix<ScalarOf<A>> redistribute(const A& a, const Distribution& distribution = {}) {
  return detail::copy_of<ScalarOf<A>>(a, Op::none, distribution);
}

/// A copy of the conjugate transpose.
template <Readable A>
Matrix<ScalarOf<A>> adjoint(const A& a, const Distribution& distribution = {}) {
  return detail::copy_of<ScalarOf<A>>(a, Op::adjoint, distribution);
}

/// Row i becomes what row `order[i]` was, as in P A for the `permutation()` of an LU. All ranks give all of the order.
template <Writable A>
void permute_rows(A&& a, const std::vector<Index>& order) {
  detail::permute_lines<ScalarOf<A>>(std::forward<A>(a), true, order);
}

/// Likewise for columns, as in A P for the `permutation()` of a QR.
template <Writable A>
void permute_columns(A&& a, const std::vector<Index>& order) {
  detail::permute_lines<ScalarOf<A>>(std::forward<A>(a), false, order);
}

/// The entries in column-major order, on the host of rank `root`, or of every rank. The others get an empty vector.
template <Readable A>
std::vector<ScalarOf<A>> gather(const A& a, int root = every_rank) {
  return detail::gather<ScalarOf<A>>(a, root);
}

/// A matrix made from a column-major array that rank `root` holds.
template <Scalar T>
Matrix<T> scatter(const Context& context, const T* data, Index rows, Index cols, Index ld, int root = 0,
                  const Distribution& distribution = {}) {
  return redistribute(view(context, data, rows, cols, ld, {.rank = root}), distribution);
}

}  // namespace tegula
