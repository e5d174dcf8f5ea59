// The caller's own functions on the entries of a matrix, in any layout. All of these are collective. The functions run
// on cores, and must not call Tegula. What they throw comes back as an `Error` on every rank, and leaves a matrix that
// was to be changed unspecified. Nothing here looks for NaN.
#pragma once

#include <functional>

#include <tegula/matrix.hpp>

namespace tegula {

/// Some entries of a matrix, column-major, in the memory where a function runs.
template <class T>
struct TileView {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index ld = 1;
  Index row = 0;  ///< The place of its first entry in the matrix.
  Index col = 0;

  /// Counted within the tile.
  constexpr T& operator()(Index i, Index j) const { return data[i + (j * ld)]; }
};

namespace detail {
/// Gets a tile of A, the same of B if there is a B, and whether both are of the transposes.
template <Scalar T>
using TileFunction = std::function<void(const TileView<T>&, const TileView<const T>&, bool)>;

template <Scalar T>
TEGULA_API void transform(const View<T>& a, const View<const T>* b, bool reads_a, const TileFunction<T>& f);

template <class T>
TEGULA_API void for_each_tile(const View<T>& a, const std::function<void(const TileView<T>&)>& f);

/// Calls `f(i, j, row in the tile, column in the tile)`.
template <class T>
void for_each_place(const TileView<T>& a, bool transposed, const auto& f) {
  for (Index j = 0; j < a.cols; ++j) {
    if (transposed) {
      for (Index i = 0; i < a.rows; ++i) f(a.col + j, a.row + i, i, j);
    } else {
      for (Index i = 0; i < a.rows; ++i) f(a.row + i, a.col + j, i, j);
    }
  }
}

template <Scalar From, Scalar To>
TEGULA_API Matrix<To> convert(const View<const From>& a);
}  // namespace detail

/// Calls `f(i, j, x)` for each entry, which it may change: from several threads at once, and in no fixed order.
template <Writable A, std::invocable<Index, Index, ScalarOf<A>&> F>
void transform(A&& a, F f) {
  detail::transform<ScalarOf<A>>(
      std::forward<A>(a), nullptr, true, [&f](const auto& x, const auto& /*none*/, bool transposed) {
        detail::for_each_place(x, transposed, [&](Index row, Index col, Index i, Index j) { f(row, col, x(i, j)); });
      });
}

/// The same with `f(i, j, x, y)`, where y is from a B of A's shape. If they overlap, y is what B was before the call.
template <Writable A, std::invocable<Index, Index, ScalarOf<A>&, const ScalarOf<A>&> F>
void transform(A&& a, const View<const ScalarOf<A>>& b, F f) {
  detail::transform<ScalarOf<A>>(std::forward<A>(a), &b, true, [&f](const auto& x, const auto& y, bool transposed) {
    detail::for_each_place(x, transposed,
                           [&](Index row, Index col, Index i, Index j) { f(row, col, x(i, j), y(i, j)); });
  });
}

/// As `generate`, into an existing matrix.
template <Writable A, std::invocable<Index, Index> Entry>
void generate_into(A&& a, Entry entry) {
  using T = ScalarOf<A>;
  detail::transform<T>(
      std::forward<A>(a), nullptr, false, [&entry](const auto& x, const auto& /*none*/, bool transposed) {
        detail::for_each_place(
            x, transposed, [&](Index row, Index col, Index i, Index j) { x(i, j) = static_cast<T>(entry(row, col)); });
      });
}

/// Calls `f(tile)` for each of this rank's tiles, one at a time and column by column, though on any thread. A const
/// `Matrix` or a `View<const T>` gives a `TileView<const T>`. A view that is row-major, or has small blocks, is shown
/// in the tiles of a copy, which any rank may get.
template <Readable A, class F>
void for_each_tile(A&& a, F f) {
  using T = std::conditional_t<Writable<A>, ScalarOf<A>, const ScalarOf<A>>;
  detail::for_each_tile<T>(std::forward<A>(a), std::ref(f));
}

/// A copy in another precision, or a complex copy of a real matrix. Refuses NaN and infinity, and throws
/// `NumericalError` if an entry overflows.
template <Scalar To, Readable A>
  requires(is_complex<To> || !is_complex<ScalarOf<A>>)
Matrix<To> convert(const A& a) {
  return detail::convert<ScalarOf<A>, To>(a);
}

}  // namespace tegula
