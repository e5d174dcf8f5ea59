#include "algorithms/solve/rank.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/blas/products.hpp"
#include "algorithms/qr/householder.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/condition.hpp"

namespace tegula::detail {
namespace {

constexpr Part upper_part{Part::Kind::upper};

template <Scalar T>
NormEstimate norm_of(Graph& graph, const Tiled<T>& r) {
  return {graph, r, [&](Op op, const Tiled<T>& x) {
            if (r.rows() == r.cols()) {
              multiply_triangular(graph, {Side::left, Uplo::upper, op}, r, x);
              return x;
            }
            Tiled<T> y = allocate<T>(graph, {op == Op::none ? r.rows() : r.cols(), 1}, r.distribution());
            multiply<T>(graph, 1, {r, op, upper_part}, {x}, 0, y);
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
    : exponents(normalising(norms(graph, from, NormKind::euclidean, Axis::columns, upper_part).get())) {
  Distribution distribution = from.distribution();
  distribution.tile = std::min(distribution.tile.rows, distribution.tile.cols);
  r = allocate<T>(graph, Tiling::cyclic(from.shape(), distribution), 0.5);
  for (const Range j : r.col_ranges()) {
    const Range i{0, std::min(j.end, r.rows())};
    copy(graph, from.block(i, j), r.block(i, j), {.part = upper_part.from(0, j.begin)});
  }
  scale(graph, r, {}, exponents, upper_part);
}

template <Scalar T>
double Equilibrated<T>::rcond(Graph& graph) const {
  if (r.empty()) return 1;
  const NormEstimate norm = norm_of(graph, r);
  const double inverse = norm_of_inverse(graph, r).get();
  return reciprocal_condition(norm.get(), inverse);
}

// Singular value k of R is at least that of its first k rows, and at most the norm of the rows from there on. The R of
// the adjoint has those rows' singular values in its leading triangles.
template <Scalar T>
std::optional<Rank> reveal_rank(Graph& graph, const Equilibrated<T>& triangle, double tolerance) {
  const Tiled<T>& r = triangle.r;
  if (r.empty()) return Rank{};
  const double norm = norm_of(graph, r).get();
  const auto rcond_of = [&](const Tiled<T>& t, Index order) {
    return reciprocal_condition(norm, norm_of_inverse(graph, t.block({0, order}, {0, order})).get());
  };

  Norms tails = norms(graph, r, NormKind::euclidean, Axis::rows, upper_part).get();
  std::partial_sum(tails.rbegin(), tails.rend(), tails.rbegin(), [](double a, double b) { return std::hypot(a, b); });
  Index most = std::ranges::count_if(tails, [&](double tail) { return tail > tolerance * norm; });
  if (most == 0) return Rank{0, 0};
  if (const double rcond = most == r.cols() ? rcond_of(r, most) : 0; rcond > tolerance) return Rank{most, rcond};

  const Tiled<T> turned = allocate<T>(graph, {r.cols(), most}, transposed(r.distribution()));
  copy(graph, r.row_range(0, most), turned, {true, true, {Part::Kind::lower}});
  Householder<T>(turned, Precision::full).factor(graph);
  Rank rank{0, 0};
  for (Index guess = most; rank.count < most; guess = (rank.count + most + 1) / 2) {
    if (const double rcond = rcond_of(turned, guess); rcond > tolerance) {
      rank = {guess, rcond};
    } else {
      most = guess - 1;
    }
  }

  tails.push_back(0);
  rank.dropped = tails[static_cast<std::size_t>(rank.count)] / norm;
  const double noise = std::max(tolerance, rank_tolerance(r.shape(), type_of<T>, Precision::full));
  if (rank.dropped > 100 * static_cast<double>(r.rows()) * noise) return std::nullopt;
  return rank;
}

#define INSTANTIATE(T)             \
  template struct Equilibrated<T>; \
  template std::optional<Rank> reveal_rank<T>(Graph&, const Equilibrated<T>&, double);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
