// Both recursions halve the columns, so that nearly all their work is in matrix products.
#include "codelets/cpu/elimination.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/direct.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {
namespace {

/// The columns of a register tile. Fewer would not fill a product.
constexpr Index unblocked = 8;
constexpr Index most_grouped = 128;

Index left_half(Index cols) { return ((cols / 2) + unblocked - 1) / unblocked * unblocked; }

/// On the upper triangle the same steps give the transpose of the factor of A^T, which is U.
template <Scalar T>
Index cholesky_by_columns(Uplo uplo, Block<T> a) {
  const auto l = [&](Index i, Index j) -> T& { return uplo == Uplo::lower ? a(i, j) : a(j, i); };
  for (Index j = 0; j < a.cols; ++j) {
    const Real<T> pivot = std::real(l(j, j));
    if (!(pivot > 0 && std::isfinite(pivot))) return j;
    const Real<T> root = std::sqrt(pivot);
    l(j, j) = root;
    for (Index i = j + 1; i < a.rows; ++i) l(i, j) /= root;
    for (Index k = j + 1; k < a.cols; ++k) {
      const T factor = conjugate(l(k, j));
      l(k, k) = std::real(l(k, k)) - std::real(factor * l(k, j));
      for (Index i = k + 1; i < a.rows; ++i) l(i, k) -= l(i, j) * factor;
    }
  }
  return -1;
}

/// Left-looking, for a lower triangle that fits the cache, where halving would spend its time on rearranging.
template <Scalar T>
Index cholesky_by_groups(const DirectKernels<T>& own, Block<T> a) {
  for (Index j = 0; j < a.cols; j += unblocked) {
    const Index width = std::min(unblocked, a.cols - j);
    const Block<T> before = a.block(j, 0, a.rows - j, j);
    const Block<T> group = a.block(j, j, before.rows, width);
    const Block<T> corner = group.row_range(0, width);
    if (j > 0) own.multiply(-1, Op::none, before, Strided<T>::of(Op::adjoint, before), 1, {Part::Kind::lower}, group);
    if (const Index failed = cholesky_by_columns(Uplo::lower, corner); failed >= 0) return j + failed;
    trsm(Side::right, Uplo::lower, Op::adjoint, Diagonal::stored, corner, group.row_range(width, group.rows - width));
  }
  return -1;
}

/// The swaps within a column may depend on each other, so several columns go side by side.
template <Scalar T>
void swap_rows(const Index* pivots, Index count, Block<T> a) {
  constexpr Index abreast = 4;
  const auto swap = [&](Index first, auto width) {
    for (Index i = 0; i < count; ++i) {
      T* const here = &a(i, first);
      T* const there = &a(pivots[i], first);
      for (Index j = 0; j < width; ++j) std::swap(here[j * a.ld], there[j * a.ld]);
    }
  };
  Index j = 0;
  for (; j + abreast <= a.cols; j += abreast) swap(j, std::integral_constant<Index, abreast>());
  if (j < a.cols) swap(j, a.cols - j);
}

template <Scalar T>
void divide(Block<T> x, T pivot) {
  using Limits = std::numeric_limits<Real<T>>;
  if (const Real<T> size = std::abs(pivot); size >= Limits::min() && size < Limits::max() / 16) {
    const T reciprocal = T{1} / pivot;
    if (const DirectKernels<T>* const own = direct<T>()) return own->scale_column(reciprocal, x);
    for (Index i = 0; i < x.rows; ++i) x(i, 0) *= reciprocal;
  } else if (size != 0) {
    for (Index i = 0; i < x.rows; ++i) x(i, 0) /= pivot;
  }
}

/// Each column is written once, when its turn comes.
template <Scalar T>
void lu_by_columns(Block<T> a, Index* pivots) {
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 1; i < j; ++i) {
      T entry = a(i, j);
      for (Index k = 0; k < i; ++k) entry -= a(i, k) * a(k, j);
      a(i, j) = entry;
    }
    const Block<T> x = a.block(j, j, a.rows - j, 1);
    pivots[j] = j + update_column<T>(a.block(j, 0, x.rows, j), a.block(0, j, j, 1), x);
    for (Index k = 0; k < a.cols; ++k) std::swap(a(j, k), a(pivots[j], k));
    divide(x.row_range(1, x.rows - 1), a(j, j));
  }
}

}  // namespace

template <Scalar T>
Index factor_cholesky(Uplo uplo, Block<T> a) {
  if (a.cols <= unblocked) return cholesky_by_columns(uplo, a);
  if (uplo == Uplo::lower && a.cols <= most_grouped && direct<T>() != nullptr)
    return cholesky_by_groups(*direct<T>(), a);
  const Index n1 = left_half(a.cols);
  const Index n2 = a.cols - n1;
  const bool lower = uplo == Uplo::lower;
  const Block<T> a11 = a.block(0, 0, n1, n1);
  const Block<T> between = lower ? a.block(n1, 0, n2, n1) : a.block(0, n1, n1, n2);
  const Block<T> a22 = a.block(n1, n1, n2, n2);

  if (const Index failed = factor_cholesky(uplo, a11); failed >= 0) return failed;
  trsm(lower ? Side::right : Side::left, uplo, Op::adjoint, Diagonal::stored, a11, between);
  herk(uplo, lower ? Op::none : Op::adjoint, between, a22);
  const Index failed = factor_cholesky(uplo, a22);
  return failed < 0 ? failed : n1 + failed;
}

template <Scalar T>
void factor_lu(Block<T> a, Index* pivots) {
  if (a.cols <= unblocked) return lu_by_columns(a, pivots);
  const Index n1 = left_half(a.cols);
  const Index n2 = a.cols - n1;
  const Block<T> a12 = a.block(0, n1, n1, n2);
  const Block<T> a21 = a.block(n1, 0, a.rows - n1, n1);
  const Block<T> a22 = a.block(n1, n1, a.rows - n1, n2);

  factor_lu(a.col_range(0, n1), pivots);
  swap_rows(pivots, n1, a.col_range(n1, n2));
  trsm(Side::left, Uplo::lower, Op::none, Diagonal::unit, a.block(0, 0, n1, n1), a12);
  gemm<T>(Op::none, Op::none, -1, a21, a12, 1, a22);
  factor_lu(a22, pivots + n1);
  swap_rows(pivots + n1, n2, a21);
  for (Index j = n1; j < a.cols; ++j) pivots[j] += n1;
}

#define INSTANTIATE(T)                               \
  template Index factor_cholesky<T>(Uplo, Block<T>); \
  template void factor_lu<T>(Block<T>, Index*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
