#include "codelets/cpu/ldl.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {
namespace {

/// Column j of L = X D^-1.
template <Scalar T>
void divide_by_pivot(ConstBlock<T> pivots, Index j, ConstBlock<T> x, Block<T> l) {
  const Index above = j > 0 && pivots(j, inverse_above) != T{} ? 1 : 0;
  const Index count = above == 1 || (j + 1 < x.cols && pivots(j, inverse_below) != T{}) ? 2 : 1;
  std::array<T, 2> negated{};
  for (Index k = 0; k < count; ++k) negated.begin()[k] = -pivots(j, inverse_diagonal - above + k);
  if (l.rows == 0) return;
  std::fill_n(&l(0, j), l.rows, T{});
  update_column<T>(x.col_range(j - above, count), {negated.data(), count, 1, count}, l.col_range(j, 1));
}

template <Scalar T>
void conjugate_in_place(Block<T> x) {
  for (Index j = 0; j < x.cols && is_complex<T>; ++j)
    std::transform(&x(0, j), &x(0, j) + x.rows, &x(0, j), conjugate<T>);
}

template <Scalar T>
class BunchParlett {
 public:
  BunchParlett(Op mirror, Block<T> a, Block<T> x, Block<T> pivots, Block<Index> order)
      : hermitian_(mirror == Op::adjoint), a_(a), x_(x), pivots_(pivots), order_(order) {}

  void run() {
    fill<T>(0, 0, 0, x_);
    fill<T>(0, 0, 0, pivots_);
    for (Index j = 0; j < a_.cols; ++j) order_(j, 0) = order_(j, 1) = j;
    for (Index k = 0, width = 0; k < a_.cols; k += width) {
      const auto [diagonal, row, col] = update(k - width, k);
      width = size(diagonal, diagonal) >= alpha * size(row, col) || row == col ? 1 : 2;
      swap(k, width == 1 ? diagonal : col);
      if (width == 2) swap(k + 1, row);
      width == 1 ? invert_one(k) : invert_two(k);
      eliminate(k, k + width);
    }
    if (!hermitian_) conjugate_in_place(x_);
  }

 private:
  using R = Real<T>;
  /// (1 + sqrt(17)) / 8, with which the entries can grow no more in one step of two than in two steps of one.
  static constexpr auto alpha = static_cast<R>(0.6404);
  static constexpr R negligible = std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();

  /// The places of the largest diagonal entry, and of the largest of all.
  struct Largest {
    Index diagonal, row, col;
  };

  [[nodiscard]] T mirrored(T x) const { return hermitian_ ? conjugate(x) : x; }
  [[nodiscard]] R size(Index i, Index j) const { return std::abs(std::real(a_(i, j))) + std::abs(std::imag(a_(i, j))); }

  /// Applies the pivot of the columns [first, k) to the rest.
  [[nodiscard]] Largest update(Index first, Index k) const {
    Largest largest{k, k, k};
    std::array<T, 2> u{};
    for (Index j = k; j < a_.cols; ++j) {
      for (Index c = first; c < k; ++c) u.begin()[c - first] = mirrored(x_(j, c));
      const Index rows = a_.rows - j;
      const Index i = j + update_column<T>(a_.block(j, first, rows, k - first), {u.data(), k - first, 1, 2},
                                           a_.block(j, j, rows, 1));
      if (hermitian_) a_(j, j) = std::real(a_(j, j));
      if (size(j, j) > size(largest.diagonal, largest.diagonal)) largest.diagonal = j;
      if (size(i, j) > size(largest.row, largest.col)) largest = {largest.diagonal, i, j};
    }
    return largest;
  }

  void swap(Index k, Index p) const {
    order_(k, 0) = p;
    if (p == k) return;
    std::swap(order_(k, 1), order_(p, 1));
    for (Index j = 0; j < k; ++j) {
      std::swap(a_(k, j), a_(p, j));
      std::swap(x_(k, j), x_(p, j));
    }
    std::swap(a_(k, k), a_(p, p));
    for (Index i = k + 1; i < p; ++i) a_(i, k) = mirrored(std::exchange(a_(p, i), mirrored(a_(i, k))));
    a_(p, k) = mirrored(a_(p, k));
    std::swap_ranges(&a_(p, k) + 1, &a_(0, k) + a_.rows, &a_(p, p) + 1);
  }

  void invert_one(Index k) const {
    const bool zero = size(k, k) < negligible;
    pivots_(k, pivot_diagonal) = zero ? T{} : a_(k, k);
    pivots_(k, inverse_diagonal) = T{1} / (zero ? T{negligible} : a_(k, k));
  }

  /// It is scaled by its largest entry, the one off the diagonal.
  void invert_two(Index k) const {
    const R scale = size(k + 1, k);
    if (scale < negligible) {
      for (const Index j : {k, k + 1}) invert_one(j);
      return;
    }
    const T below = a_(k + 1, k) / scale;
    const T factor = T{1} / (((a_(k, k) / scale * (a_(k + 1, k + 1) / scale)) - (below * mirrored(below))) * scale);
    pivots_(k, pivot_subdiagonal) = a_(k + 1, k);
    for (const Index j : {k, k + 1}) {
      pivots_(j, pivot_diagonal) = a_(j, j);
      pivots_((2 * k) + 1 - j, inverse_diagonal) = a_(j, j) / scale * factor;
    }
    pivots_(k, inverse_below) = -below * factor;
    pivots_(k + 1, inverse_above) = -mirrored(below) * factor;
  }

  void eliminate(Index k, Index end) const {
    const Index rows = a_.rows - end;
    for (Index j = k; j < end; ++j) {
      std::copy_n(&a_(0, j) + end, rows, &x_(0, j) + end);
      for (Index i = j; i < end; ++i) a_(i, j) = i == j ? 1 : 0;
    }
    for (Index j = k; j < end; ++j) divide_by_pivot<T>(pivots_, j, x_.row_range(end, rows), a_.row_range(end, rows));
  }

  bool hermitian_;
  Block<T> a_;
  Block<T> x_;
  Block<T> pivots_;
  Block<Index> order_;
};

}  // namespace

template <Scalar T>
void pivot_block(Op mirror, Block<T> a, Block<T> x, Block<T> pivots, Block<Index> order) {
  BunchParlett<T>(mirror, a, x, pivots, order).run();
}

// Some rows at a time, which stay in L2 through the three passes.
template <Scalar T>
void ldl_multipliers(Op mirror, ConstBlock<T> top, ConstBlock<T> pivots, Block<const Index> permutation,
                     ConstBlock<T> a, Block<T> l, Block<T> x) {
  constexpr Index step = 1920 / sizeof(T);
  for (Index i = 0; i < a.rows; i += step) {
    const Block<T> rows = x.row_range(i, std::min(step, a.rows - i));
    for (Index j = 0; j < a.cols; ++j)
      std::copy_n(&a(i, std::clamp<Index>(permutation(j, 0), 0, a.cols - 1)), rows.rows, &rows(0, j));
    trsm(Side::right, Uplo::lower, mirror, Diagonal::unit, top, rows);
    for (Index j = 0; j < a.cols; ++j) divide_by_pivot<T>(pivots, j, rows, l.row_range(i, rows.rows));
    if (mirror == Op::transpose) conjugate_in_place(rows);
  }
}

#define INSTANTIATE(T)                                                                                            \
  template void pivot_block<T>(Op, Block<T>, Block<T>, Block<T>, Block<Index>);                                   \
  template void ldl_multipliers<T>(Op, ConstBlock<T>, ConstBlock<T>, Block<const Index>, ConstBlock<T>, Block<T>, \
                                   Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
