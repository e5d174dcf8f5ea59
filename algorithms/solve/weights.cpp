#include "algorithms/solve/weights.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/basic/range.hpp"
#include "algorithms/solve/graded.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
bool hides_a_column(Graph& graph, const Tiled<T>& a, const Sizes& row_sizes, const Sizes& column_sizes) {
  const Exponents weights = -normalising(row_sizes);
  if (!far_apart(weights)) return false;
  const Tiled<T> weighted = clone(graph, a);
  const Exponents heaviest(column_sizes.size(), std::ilogb(std::ranges::max(row_sizes)));
  scale(graph, weighted, weights, normalising(column_sizes) + -heaviest);
  const Sizes sizes = largest_parts(graph, weighted, Lines::columns);
  return std::ranges::min(sizes) < std::ldexp(1.0, -far_bits);
}

// One row of B holds about 1/sqrt(m) of it, and may hold a good deal less.
template <Scalar T>
bool cancels(Graph& graph, const Sizes& column_sizes, const Tiled<T>& x, const Tiled<T>& b, double noise) {
  const Sizes sides = largest_parts(graph, b, Lines::columns);
  const Tiled<T> terms = clone(graph, x);
  scale(graph, terms, -normalising(column_sizes), normalising(sides));
  const double most = 1 / (30 * std::sqrt(static_cast<double>(b.rows())) * noise);
  return std::ranges::any_of(largest_parts(graph, terms, Lines::columns),
                             [&](double size) { return size > std::max(most, 100.0); });
}

#define INSTANTIATE(T)                                                                  \
  template bool hides_a_column<T>(Graph&, const Tiled<T>&, const Sizes&, const Sizes&); \
  template bool cancels<T>(Graph&, const Sizes&, const Tiled<T>&, const Tiled<T>&, double);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
