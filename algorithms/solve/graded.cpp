#include "algorithms/solve/graded.hpp"

#include <algorithm>
#include <limits>

#include "algorithms/lu/lu.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// Nothing where the rows are even.
Permutation largest_first(const Exponents& sizes) {
  if (are_alike(sizes)) return {};
  Permutation order = from_swaps(std::ssize(sizes));
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(-sizes[static_cast<std::size_t>(i)], i); });
  return order;
}

/// Cuts falling sizes wherever they have fallen by so many bits.
Ranges stages_of(const Exponents& sizes, int bits) {
  Ranges stages;
  for (Index i = 0; const int size : sizes) {
    if (stages.empty() || sizes[static_cast<std::size_t>(stages.back().begin)] - size > bits) stages.push_back({i, i});
    stages.back().end = ++i;
  }
  return stages;
}

/// Sorts the rows, and leaves the orders in which the factors have the rows and the columns.
template <Scalar T>
QrFactors<T> factor_in_order(Graph& graph, const Tiled<T>& m, const Exponents& sizes, Permutation& rows,
                             Permutation& cols) {
  rows = largest_first(sizes);
  permute(graph, Axis::rows, rows, m);
  const Exponents exponents = safe_scaling_in_order<T>(largest_parts(graph, m, Axis::columns));
  scale(graph, m, {}, exponents);
  const QrSettings pivoted{.method = QrMethod::pivoted,
                           .stages = stages_of(permuted(sizes, rows), std::numeric_limits<Real<T>>::digits / 2)};
  if (!far_apart(sizes)) return {graph, m, exponents, rows.empty() ? QrSettings{} : pivoted};

  cols = QrFactors<T>(graph, clone(graph, m), {}, pivoted).permutation();
  permute(graph, Axis::columns, cols, m);
  const Permutation independent_first =
      from_swaps(m.rows(), factor_lu(graph, clone(graph, m), {.shows_pivots = true}).get());
  permute(graph, Axis::rows, independent_first, m);
  rows = permuted(rows, independent_first);
  return {graph, m, permuted(exponents, cols), QrSettings{}};
}

}  // namespace

template <Scalar T>
Graded<T>::Graded(Graph& graph, const Tiled<T>& m, const Exponents& sizes)
    : graph_(&graph), factors_(graph, factor_in_order(graph, m, sizes, rows_, cols_)) {}

template <Scalar T>
void Graded<T>::substitute(const Tiled<T>& f, const Tiled<T>& g) const {
  permute(*graph_, Axis::rows, rows_, f);
  permute(*graph_, Axis::rows, cols_, g);
  factors_.substitute(f, g);
  permute(*graph_, Axis::rows, inverse(rows_), f);
  permute(*graph_, Axis::rows, inverse(cols_), g);
}

#define INSTANTIATE(T) template class Graded<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
