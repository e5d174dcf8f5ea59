#include "algorithms/solve/any_rank.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/condition.hpp"
#include "codelets/entrywise/flush.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
Norms sizes_of(Graph& graph, const Tiled<T>& a, NormKind measure = NormKind::largest_part) {
  return norms(graph, a, measure, Axis::columns).get();
}

/// Leaves the scaling of the rows.
template <Scalar T>
QrFactors<T> factor_equilibrated(Graph& graph, const Tiled<T>& a, const QrSettings& settings, RowScaling wanted,
                                 Exponents& rows) {
  const Norms sizes = sizes_of(graph, a);
  const Norms row_sizes = wanted == RowScaling::never ? Norms{} : largest_parts(graph, a, Axis::rows);
  Equilibration scaling =
      is_even<T>(row_sizes) ? equilibrate_columns(graph, a, sizes) : equilibrate(graph, a, row_sizes, sizes);
  if (wanted == RowScaling::if_far_apart && !far_apart(scaling.rows) && !scaling.rows.empty()) {
    const int common = std::ranges::min(scaling.rows);  // It moves to the columns, since it may be large.
    const Exponents moved(static_cast<std::size_t>(a.cols()), common);
    scale(graph, a, -std::exchange(scaling.rows, {}), moved);
    scaling.cols = scaling.cols + moved;
  }
  rows = scaling.rows;
  const Exponents to_unit = normalising(sizes_of(graph, a, NormKind::euclidean));
  scale(graph, a, {}, to_unit);
  return {graph, a, scaling.cols + to_unit, settings};
}

}  // namespace

// Pivots by the exact norms of the columns can fail, as on Kahan's matrix. Those from a random sketch hardly do, and a
// second stage asks for one even in a single tile.
template <Scalar T>
AnyRank<T>::AnyRank(Call& call, const Tiled<T>& a, const Distribution& distribution, RowScaling rows, double tolerance)
    : call_(&call), a_(a), distribution_(distribution) {
  Graph& graph = call.graph();
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const QrSettings settings{QrMethod::pivoted, distribution, Precision::full, seed,
                              seed == 0 ? Ranges{} : Ranges{{0, 1}, {1, a.rows()}}};
    const QrFactors<T> factors = factor_equilibrated(graph, fresh_copy(), settings, rows, rows_);
    const Equilibrated<T> triangle(graph, factors.r());
    const std::optional<Rank> rank = reveal_rank(graph, triangle, tolerance);
    if (!rank) continue;
    rank_ = *rank;
    r_ = triangle.r;
    permutation_ = factors.permutation();
    exponents_ = Exponents(static_cast<std::size_t>(a.cols())) + triangle.exponents + factors.exponents();
    return;
  }
  throw NumericalError(fmt::format("{}: no choice of pivots has revealed the rank of A", call.routine()));
}

template <Scalar T>
Tiled<T> AnyRank<T>::fresh_copy() const {
  const Tiled<T> a = allocate<T>(call_->graph(), a_.shape(), distribution_);
  copy(call_->graph(), a_, a);
  return a;
}

template <Scalar T>
Tiled<T> AnyRank<T>::basic_columns() const {
  const Tiled<T> a = fresh_copy();
  permute(call_->graph(), Axis::columns, permutation_, a);
  return a.col_range(0, rank_.count);
}

template <Scalar T>
Tiled<T> AnyRank<T>::least_norm(const Tiled<T>& basic) const {
  Graph& graph = call_->graph();
  const Index r = rank_.count;
  const Index n = r_.cols();
  if (r == n) {
    permute(graph, Axis::rows, inverse(permutation_), basic);
    return basic;
  }
  const Tiled<T> w = r_.block({0, r}, {r, n});
  const Tiled<T> m = allocate<T>(graph, {n, r}, transposed(distribution_));
  const Tiled<T> dependent = m.row_range(r, n);
  fill(graph, m.row_range(0, r), T{1});
  copy(graph, w, dependent, transform_of(Op::adjoint));
  solve_triangular(graph, {Side::right, Uplo::upper, Op::adjoint}, r_.block({0, r}, {0, r}), dependent);
  // Rounding errors of a large column would offer a cheap way to do what only a small one can.
  const bool uneven = far_apart(exponents_);
  if (uneven) {
    const Flush<T> flush{static_cast<Real<T>>(rank_tolerance(a_.shape(), type_of<T>, Precision::full))};
    for (const auto [i, j] : tiles_to_write(graph, dependent)) graph.submit(flush, dependent(i, j));
  }

  const Exponents centre(exponents_.size(), (std::ranges::min(exponents_) + std::ranges::max(exponents_)) / 2);
  const Exponents weights = centre + -exponents_;
  scale(graph, m, weights, {});
  const Tiled<T> x = allocate_beside(graph, m, basic.cols());
  fill(graph, x);
  const Graded<T> factors(graph, m, weights);
  const Exponents undo =
      scale_equations(graph, basic, Exponents(static_cast<std::size_t>(r)) + -slice(exponents_, {0, r}));
  const Exponents rescaled = scale_equations(graph, basic, factors.exponents());
  factors.substitute(x, basic);
  scale(graph, x, {}, rescaled);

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
  scale(graph, x, centre, undo);
  permute(graph, Axis::rows, inverse(permutation_), x);
  return x;
}

#define INSTANTIATE(T) template class AnyRank<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
