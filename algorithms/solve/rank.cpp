#include "algorithms/solve/rank.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/basic/condition.hpp"
#include "algorithms/basic/diagonal.hpp"
#include "algorithms/basic/products.hpp"
#include "algorithms/basic/range.hpp"

namespace tegula::detail {
namespace {

constexpr Part upper{Part::Kind::upper};

template <Scalar T>
NormEstimate norm_of(Graph& graph, const Tiled<T>& r) {
  return {graph, r, [&](Op op, const Tiled<T>& x) {
            Tiled<T> y = allocate<T>(graph, {op == Op::none ? r.rows() : r.cols(), 1}, r.distribution());
            multiply<T>(graph, 1, {r, op, upper}, {x}, 0, y);
            return y;
          }};
}

template <Scalar T>
NormEstimate norm_of_inverse(Graph& graph, const Tiled<T>& r) {
  return {graph, r, [&](Op op, const Tiled<T>& x) {
            solve_triangular(graph, {Side::left, Uplo::upper, op}, r, x);
            return x;
          }};
}

}  // namespace

template <Scalar T>
Equilibrated<T>::Equilibrated(Graph& graph, const Tiled<T>& from)
    : exponents(normalising(Measurement(graph, from, Measure::euclidean, Lines::columns, upper).get())) {
  Distribution distribution = from.distribution();
  distribution.tile = std::min(distribution.tile.rows, distribution.tile.cols);
  r = allocate<T>(graph, Tiling::cyclic(from.shape(), distribution), 0.5);
  for (const Range j : r.col_ranges()) {
    const Range i{0, std::min(j.end, r.rows())};
    copy(graph, from.block(i, j), r.block(i, j), {.part = upper.from(0, j.begin)});
  }
  scale(graph, r, {}, exponents, upper);
}

template <Scalar T>
double Equilibrated<T>::rcond(Graph& graph) const {
  if (r.empty()) return 1;
  const NormEstimate norm = norm_of(graph, r);
  const double inverse = norm_of_inverse(graph, r).get();
  return reciprocal_condition(norm.get(), inverse);
}

// No singular value of a triangle is above its least diagonal entry, so the diagonal gives a first guess from above. It
// is right wherever the singular values have a gap.
template <Scalar T>
Rank reveal_rank(Call& call, const Equilibrated<T>& triangle, double tolerance) {
  Graph& graph = call.graph();
  const Tiled<T>& r = triangle.r;
  if (r.empty()) return {};
  const double norm = norm_of(graph, r).get();
  const std::vector<T> pivots = diagonal(graph, r);
  Index most = std::ranges::find_if(pivots, [&](T x) { return std::abs(x) <= tolerance * norm; }) - pivots.begin();

  Rank rank{0, 0};
  for (Index guess = most; rank.count < most; guess = (rank.count + most + 1) / 2) {
    const double rcond = reciprocal_condition(norm, norm_of_inverse(graph, triangle.leading(guess)).get());
    if (rcond > tolerance) {
      rank = {guess, rcond};
    } else {
      most = guess - 1;
    }
  }

  const Tiled<T> rest = r.block({rank.count, r.rows()}, {rank.count, r.cols()});
  const double noise = std::max(tolerance, rank_tolerance(r.shape(), type_of<T>, Precision::full));
  for (const double size : Measurement(graph, rest, Measure::euclidean, Lines::columns, upper).get()) {
    if (size > 100 * static_cast<double>(r.cols()) * noise * norm) {
      throw NumericalError(
          fmt::format("{}: the pivots do not reveal the rank of A: {} columns are independent, but leave "
                      "{:.2g} of another",
                      call.routine(), rank.count, size));
    }
  }
  return rank;
}

#define INSTANTIATE(T)             \
  template struct Equilibrated<T>; \
  template Rank reveal_rank<T>(Call&, const Equilibrated<T>&, double);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
