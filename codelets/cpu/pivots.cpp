#include "codelets/cpu/pivots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {

void complete_plan(PlanColumn known, const Index* given, Block<Index> plan) {
  const Index reach = std::max(*std::max_element(given, given + plan.rows) + 1, plan.rows);
  std::vector<Index> storage(static_cast<std::size_t>(2 * reach));
  Index* const row_at = storage.data();
  Index* const place_of = row_at + reach;
  std::iota(row_at, row_at + reach, 0);
  std::iota(place_of, place_of + reach, 0);
  for (Index r = 0; r < plan.rows; ++r) {
    const Index other = plan(r, plan_swap) = known == plan_swap ? given[r] : place_of[given[r]];
    std::swap(place_of[row_at[r]], place_of[row_at[other]]);
    std::swap(row_at[r], row_at[other]);
  }
  for (Index r = 0; r < plan.rows; ++r) {
    plan(r, plan_source) = row_at[r];
    plan(r, plan_displaced) = plan(r, plan_source) < plan.rows ? -1 : row_at[plan(r, plan_source)];
  }
}

// Gram-Schmidt on a copy whose largest entry is near one. The norms are summed afresh at each step, since they fall by
// many orders of magnitude.
template <Scalar T>
void rank_rows(Block<const T> a, Index count, Index* order) {
  const auto size = [](Index entries) { return static_cast<std::size_t>(entries); };
  std::vector<T> storage(size((a.rows * (a.cols + 1)) + a.cols));
  const Block<T> copied{storage.data(), a.rows, a.cols + 1, a.rows};
  T* const direction = storage.data() + (a.rows * copied.cols);
  std::vector<Index> names(size(a.rows));
  std::iota(names.begin(), names.end(), 0);
  std::vector<double> sums(size(a.rows));
  double* const squares = sums.data();

  measure<T>(Measure::largest_part, Lines::rows, {}, a, {squares, a.rows, 1, a.rows});
  const double largest = std::ranges::max(sums);
  copy<T>({}, a, copied.col_range(0, a.cols));
  if (largest > 0 && std::isfinite(largest))
    scale<T>({}, std::vector(size(a.cols), -std::ilogb(largest)), copied.col_range(0, a.cols));

  for (Index rows = a.rows; a.rows - rows < count; --rows) {
    const Block<T> left = copied.block(0, 0, rows, a.cols);
    const Block<T> along = copied.block(0, a.cols, rows, 1);
    std::fill_n(squares, rows, 0);
    for (Index j = 0; j < a.cols; ++j) {
      for (Index i = 0; i < rows; ++i) {
        const double re = std::real(left(i, j));
        const double im = std::imag(left(i, j));
        squares[i] += (re * re) + (im * im);
      }
    }
    const Index best = std::max_element(squares, squares + rows) - squares;
    const auto norm = static_cast<Real<T>>(std::sqrt(squares[best]));
    *order++ = std::exchange(names[size(best)], names[size(rows - 1)]);
    for (Index j = 0; j < a.cols; ++j)
      direction[j] = conjugate(std::exchange(left(best, j), left(rows - 1, j))) / (norm > 0 ? norm : 1);

    gemm<T>(Op::none, Op::none, 1, left, {direction, a.cols, 1, a.cols}, 0, along);
    for (Index j = 0; j < a.cols; ++j) {
      const T factor = conjugate(direction[j]);
      for (Index i = 0; i < rows; ++i) left(i, j) -= along(i, 0) * factor;
    }
  }
}

#define INSTANTIATE(T) template void rank_rows<T>(Block<const T>, Index, Index*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
