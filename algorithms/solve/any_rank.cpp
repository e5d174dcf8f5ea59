#include "algorithms/solve/any_rank.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "algorithms/basic/condition.hpp"
#include "algorithms/basic/range.hpp"
#include "codelets/flush.hpp"
#include "tiles/concern.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
Sizes sizes_of(Graph& graph, const Tiled<T>& a, Measure measure = Measure::largest_part) {
  return Measurement(graph, a, measure, Lines::columns).get();
}

/// Leaves the sizes that the rows had, and their scaling.
template <Scalar T>
QrFactors<T> factor_equilibrated(Graph& graph, const Tiled<T>& a, QrPlan plan, RowScaling wanted, Sizes& row_sizes,
                                 Exponents& rows) {
  const Sizes sizes = sizes_of(graph, a);
  if (wanted != RowScaling::never) row_sizes = largest_parts(graph, a, Lines::rows);
  Balance scaling = is_even<T>(row_sizes) ? balance_columns(graph, a, sizes) : equilibrate(graph, a, row_sizes, sizes);
  if (wanted == RowScaling::if_far_apart && !far_apart(scaling.rows) && !scaling.rows.empty()) {
    const int common = std::ranges::min(scaling.rows);  // It moves to the columns, since it may be large.
    const Exponents moved(static_cast<std::size_t>(a.cols()), common);
    scale(graph, a, -std::exchange(scaling.rows, {}), moved);
    scaling.cols = scaling.cols + moved;
  }
  rows = scaling.rows;
  const Exponents to_unit = normalising(sizes_of(graph, a, Measure::euclidean));
  scale(graph, a, {}, to_unit);
  plan.method = QrMethod::pivoted;
  return {graph, a, scaling.cols + to_unit, plan};
}

}  // namespace

template <Scalar T>
AnyRank<T>::AnyRank(Call& call, const Factor<T>& a, const QrPlan& plan, RowScaling rows, double tolerance)
    : call_(&call),
      a_(a),
      distribution_(plan.distribution),
      factors_(factor_equilibrated(call.graph(), fresh_copy(), plan, rows, row_sizes_, rows_)),
      triangle_(call.graph(), factors_.r()),
      exponents_(triangle_.exponents + factors_.exponents()),
      rank_(reveal_rank(call, triangle_, tolerance)) {
  exponents_.resize(static_cast<std::size_t>(a.matrix.cols()));
}

template <Scalar T>
Tiled<T> AnyRank<T>::fresh_copy() const {
  const Tiled<T> a = allocate<T>(call_->graph(), a_.matrix.shape(), distribution_);
  copy(call_->graph(), a_.matrix, a, {.part = a_.part});
  return a;
}

// Scaled rows would weight the residual, unless there is none; and rows that are far apart need care even if unscaled.
template <Scalar T>
std::pair<Tiled<T>, Exponents> AnyRank<T>::basic_solution(const Tiled<T>& b) const {
  Graph& graph = call_->graph();
  const Index r = rank_.count;
  const Tiled<T> c = allocate_beside(graph, factors_.matrix(), b.cols());
  copy(graph, b, c);
  const Exponents weights = -normalising(row_sizes_);
  if (r == c.rows() || (spread(rows_) == 0 && !far_apart(weights))) {
    const Exponents undo = scale_equations(graph, c, rows_);
    factors_.apply(graph, Op::adjoint, c);
    solve_triangular(graph, {Side::left, Uplo::upper, Op::none}, triangle_.leading(r), c.row_range(0, r));
    return {c.row_range(0, r), undo};
  }

  const Tiled<T> a = fresh_copy();
  permute(graph, Lines::columns, factors_.permutation(), a);
  const int shift = rows_.empty() ? 0 : std::ranges::min(rows_);  // With it, the basic columns have sizes near one.
  const Exponents units = slice(exponents_, {0, r}) + Exponents(static_cast<std::size_t>(r), shift);
  const Exponents undo = scale_equations(graph, c, {}) + Exponents(static_cast<std::size_t>(c.cols()), shift);
  return {Graded<T>(graph, a.col_range(0, r), weights, units).least_squares(c), undo};
}

template <Scalar T>
Tiled<T> AnyRank<T>::spread_out(const Tiled<T>& z, const Exponents& undo) const {
  Graph& graph = call_->graph();
  const Index r = rank_.count;
  const Index n = triangle_.r.cols();
  const Tiled<T> w = triangle_.r.block({0, r}, {r, n});
  const Tiled<T> m = allocate<T>(graph, {n, r}, transposed(distribution_));
  const Tiled<T> dependent = m.row_range(r, n);
  fill(graph, m.row_range(0, r), T{1});
  copy(graph, w, dependent, transform_of(Op::adjoint));
  solve_triangular(graph, {Side::right, Uplo::upper, Op::adjoint}, triangle_.leading(r), dependent);
  // Rounding errors of a large column would offer a cheap way to do what only a small one can.
  const bool uneven = far_apart(exponents_);
  if (uneven) {
    const Flush<T> flush{static_cast<Real<T>>(rank_tolerance(a_.matrix.shape(), type_of<T>, Precision::full))};
    const Concern mine = tiles_to_write(graph, dependent);
    for (const Cut& j : mine.cols()) {
      for (const Range i : mine.rows(j)) graph.submit(0, flush, dependent(i, j));
    }
  }

  const Exponents centre(exponents_.size(), (std::ranges::min(exponents_) + std::ranges::max(exponents_)) / 2);
  const Exponents weights = centre + -exponents_;
  scale(graph, m, weights, {});
  const Tiled<T> x = allocate_beside(graph, m, z.cols());
  copy(graph, z, x.row_range(0, r));
  const Sizes basic = sizes_of(graph, z);
  const Exponents to_unit = normalising(basic);
  scale(graph, x.row_range(0, r), {}, to_unit);
  Graded<T>(graph, m, weights).minimum_norm(x);

  if (uneven) {  // Such errors as are left show in terms of A X that are far larger than their sum.
    const Tiled<T> terms = clone(graph, x);
    scale(graph, terms, weights, {});
    for (const double size : sizes_of(graph, terms)) {
      if (size * size * std::numeric_limits<Real<T>>::epsilon() <= 1) continue;
      throw NumericalError(
          fmt::format("{}: A has rank {}, but its dependent columns differ so much in size that rounding "
                      "errors decide which solution has the least norm. Scale them alike",
                      call_->routine(), r));
    }
  }
  scale(graph, x, centre, undo + -to_unit);
  return x;
}

template <Scalar T>
Tiled<T> AnyRank<T>::solve(const Tiled<T>& b) const {
  Graph& graph = call_->graph();
  if (rank_.count == 0 || b.cols() == 0) {
    const Tiled<T> zero = allocate<T>(graph, {a_.matrix.cols(), b.cols()}, distribution_);
    fill(graph, zero);
    return zero;
  }
  auto [x, undo] = basic_solution(b);
  if (rank_.count == a_.matrix.cols()) {
    scale(graph, x, exponents_, undo);
  } else {
    x = spread_out(x, undo);
  }
  permute(graph, Lines::rows, inverse(factors_.permutation()), x);
  return x;
}

#define INSTANTIATE(T) template class AnyRank<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
