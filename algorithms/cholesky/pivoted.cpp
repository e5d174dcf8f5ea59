#include "algorithms/cholesky/pivoted.hpp"

#include <limits>

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/norms.hpp"
#include "algorithms/parts/pivoted_block.hpp"
#include "algorithms/parts/symmetric_permutation.hpp"
#include "codelets/entrywise/copy.hpp"
#include "runtime/digest.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// The least share of the largest diagonal entry that a pivot has. Its column of L is then at most twice its root.
constexpr double least_share = 0.25;

/// What so many pivots leave in the remainder of a matrix of that rank, over its largest diagonal entry.
template <Scalar T>
double rounding_after(Index rank) {
  return std::numeric_limits<Real<T>>::epsilon() * std::max(128.0, 2 * static_cast<double>(rank));
}

/// The row of the largest entry, and others above the floor, in order. They are drawn by lot, since neighbours are
/// often nearly dependent.
std::vector<Index> candidate_pivots(const Norms& diagonal, double floor, Index most) {
  const Index largest = std::ranges::max_element(diagonal) - diagonal.begin();
  std::vector<Index> rows = from_swaps(std::ssize(diagonal));
  std::erase_if(rows, [&](Index i) { return !(diagonal.begin()[i] > floor); });
  std::ranges::sort(rows, {}, [&](Index i) { return i == largest ? -1 : Digest().add(i, diagonal.size()).value(); });
  rows.resize(std::min(rows.size(), static_cast<std::size_t>(most)));
  std::ranges::sort(rows);
  return rows;
}

/// Rows, best first, and the Cholesky factor of their principal submatrix.
template <Scalar T>
struct BlockPivot {
  std::vector<Index> rows;
  Tiled<T> l;
};

/// Collective. Waits. The candidates whose pivots stay above the floor.
template <Scalar T>
BlockPivot<T> best_pivots(Graph& graph, const Tiled<T>& a, const std::vector<Index>& candidates, double floor) {
  if (candidates.empty()) return {};
  const PivotedBlock<T> block(graph, principal_submatrix(graph, a, candidates), Op::adjoint);
  const BlockDiagonal<T> d = block.d();
  std::vector<T> roots;
  for (Index k = 0; k < d.size() && d.order_at(k) == 1 && std::real(d.diagonal.begin()[k]) > floor; ++k)
    roots.push_back(std::sqrt(std::real(d.diagonal.begin()[k])));
  std::vector<Index> ranked = permuted(candidates, block.permutation());
  ranked.resize(roots.size());
  const Tiled<T> l = block.l.block({0, std::ssize(roots)}, {0, std::ssize(roots)});
  if (!l.empty()) multiply_lines(graph, l, Axis::columns, roots);
  return {std::move(ranked), l};
}

/// Collective. The first rows of A are the pivot's. To factor their block again could fail, by other rounding errors.
template <Scalar T>
void eliminate_block(Graph& graph, const BlockPivot<T>& pivot, const Tiled<T>& a) {
  const Range k{0, pivot.l.rows()};
  const Tiled<T> top = a.block(k, k);
  for (const auto [i, j] :
       tiles_to_write(graph, top, by_row(graph, [&](Range /*i*/) { return pivot.l.whole().owner(); })))
    graph.submit(CopyPart<T>{triangle(Uplo::lower).from(i.begin, j.begin)}, pivot.l(i, j), top(i, j));
  const Tiled<T> l = below(a, k.end, k);
  solve_triangular(graph, {Side::right, Uplo::lower, Op::adjoint}, top, l);
  add_product_to_triangle<T>(graph, -1, {l}, {l, Op::adjoint}, Uplo::lower, below(a, k.end, {k.end, a.cols()}));
}

/// Collective. Waits. A has been permuted so. A negative diagonal entry shows how large the errors are.
template <Scalar T>
CholeskyPivots eliminate_largest(Graph& graph, const Tiled<T>& a, Permutation permutation, double tolerance,
                                 double& unit) {
  const Index n = a.rows();
  CholeskyPivots found{std::move(permutation)};
  while (found.rank < n) {
    const Index first = found.rank;
    const Tiled<T> rest = below(a, first, {first, n});
    Norms entries;
    for (const T x : diagonal(graph, rest).get()) entries.push_back(std::real(x));
    if (!std::ranges::all_of(entries, is_finite<double>)) return {{}, first, HUGE_VAL};
    const auto [least, largest] = std::ranges::minmax(entries);
    unit = std::max(unit, largest);
    const double negligible = std::max(unit * std::max(tolerance, rounding_after<T>(first)), -4 * least);
    const double floor = std::max(negligible, least_share * largest);

    const BlockPivot<T> pivot =
        best_pivots(graph, rest, candidate_pivots(entries, floor, graph.schedule().pivot_block), floor);
    if (pivot.rows.empty()) {
      const double size = std::ranges::max(largest_parts(graph, rest, Axis::columns, triangle(Uplo::lower)));
      if (size > unit * ((4 * tolerance) + (64 * rounding_after<T>(first)))) found.indefinite_by = size / unit;
      break;
    }
    const Permutation order = placing(n - first, pivot.rows);
    permute_tail(found.permutation, order, first);
    permute_symmetrically(graph, order, a, first, Op::adjoint);
    eliminate_block(graph, pivot, rest);
    found.rank += std::ssize(pivot.rows);
  }
  return found;
}

/// Collective. Makes P A P^T again from so many columns of L and the remainder.
template <Scalar T>
void multiply_back(Graph& graph, const Tiled<T>& a, Index rank) {
  const Part lower = triangle(Uplo::lower);
  const Tiled<T> l = clone(graph, a.col_range(0, rank), {.part = lower});
  rescale(graph, T{}, a.col_range(0, rank), lower);
  add_product_to_triangle<T>(graph, 1, {l}, {l, Op::adjoint}, Uplo::lower, a);
}

}  // namespace

// The remainder has the errors of A times |A11^-1 A12|^2, which diagonal pivoting does not bound (Higham, 1990). So it
// can be indefinite where A is so only by rounding, as for the Gram matrix of Kahan's. A shift that outweighs those
// errors keeps every remainder definite, and is itself under the tolerance.
template <Scalar T>
CholeskyPivots factor_pivoted_cholesky(Graph& graph, const Tiled<T>& a, double tolerance) {
  double unit = 0;
  CholeskyPivots found = eliminate_largest(graph, a, from_swaps(a.rows()), tolerance, unit);
  if (!found.indefinite_by || found.rank == 0 || found.permutation.empty()) return found;
  const double rounding = rounding_after<T>(a.rows());
  multiply_back(graph, a, found.rank);
  add_to_diagonal(graph, a, std::vector<T>(found.permutation.size(), static_cast<Real<T>>(unit * rounding / 4)));
  return eliminate_largest(graph, a, std::move(found.permutation), std::max(tolerance, rounding), unit);
}

#define INSTANTIATE(T) template CholeskyPivots factor_pivoted_cholesky<T>(Graph&, const Tiled<T>&, double);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
