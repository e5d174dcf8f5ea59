#include "algorithms/solve/asymmetry.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

template <Scalar T>
Tiled<T> asymmetry(Graph& graph, const Tiled<T>& a, Range columns, Op mirror) {
  const Tiled<T> lower = below(a, columns.begin, columns);
  const Tiled<T> difference = allocate<T>(graph, lower.tiling());
  copy(graph, a.block(columns, {columns.begin, a.cols()}), difference, transform_of(mirror));
  add(graph, lower, difference, -1);
  return difference;
}

template <Scalar T>
void expect_hermitian(Call& call, const Region& matrix, std::string_view name) {
  Graph& graph = call.graph();
  const Tiled<T> a = readable<T>(call, matrix);
  const Norms sizes = check_input(call, a, {name});
  if (a.empty()) return;
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const double rounding = 16 * std::sqrt(static_cast<double>(a.rows())) * epsilon * std::ranges::max(sizes);
  for (const Range j : a.col_ranges()) {
    const Tiled<T> difference = asymmetry(graph, a, j);
    for (Index column = j.begin; const double size : largest_parts(graph, difference, Axis::columns)) {
      if (size > std::max(rounding, std::sqrt(epsilon) * sizes[static_cast<std::size_t>(column)])) {
        const Norms rows = largest_parts(graph, asymmetry(graph, a, {column, column + 1}), Axis::rows);
        const Index row = column + (std::ranges::max_element(rows) - rows.begin());
        throw NotHermitian(
            fmt::format("{}: {} is not Hermitian: the entry at row {}, column {} (counting from 0) differs from the "
                        "conjugate of its mirror image by {:.3g}",
                        call.routine(), name, row, column, size));
      }
      ++column;
    }
  }
  graph.return_borrowed();
}

#define INSTANTIATE(T)                                                \
  template Tiled<T> asymmetry<T>(Graph&, const Tiled<T>&, Range, Op); \
  template void expect_hermitian<T>(Call&, const Region&, std::string_view);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
