#include "algorithms/parts/symmetric_permutation.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
Tiled<T> principal_submatrix(Queue queue, const Tiled<T>& a, const std::vector<Index>& lines) {
  const Moves gathering{lines, from_swaps(std::ssize(lines))};
  const Tiled<T> columns = allocate<T>(queue.graph(), a.tiling().with_one_column(std::ssize(lines)));
  const Tiled<T> block = allocate<T>(queue.graph(), columns.tiling().with_one_row(std::ssize(lines)));
  move_lines(queue, Axis::columns, gathering, a, columns, {.source = triangle(Uplo::lower)});
  move_lines(queue, Axis::rows, gathering, columns, block);
  return block;
}

// A whole column is its stored part under the mirror image of its row. Those that move are put together, permuted,
// and taken apart again.
template <Scalar T>
void permute_symmetrically(Queue queue, const Permutation& permutation, const Tiled<T>& a, Index first, Op mirror) {
  Graph& graph = queue.graph();
  const Moves moves = moves_of(permutation);
  if (moves.targets.empty()) return;
  const Index count = std::ssize(moves.targets);
  const Index reach = moves.targets.back() + 1;
  const Permutation shortened(permutation.begin(), permutation.begin() + reach);
  permute(queue, Axis::rows, shortened, a.block({first, first + reach}, {0, first}));

  const Tiled<T> left = below(a, first, {first, first + reach});
  const Tiled<T> corner = left.row_range(0, reach);
  const Tiled<T> columns = allocate<T>(graph, left.tiling().with_one_column(count));
  const Tiled<T> top = columns.row_range(0, reach);
  const Tiled<T> rows = allocate<T>(graph, corner.tiling().with_one_row(count));
  const Tiled<T> mirrored = allocate<T>(graph, top.tiling());
  const Part lower = triangle(Uplo::lower);
  const Part strictly_lower{Part::Kind::strictly_lower};

  const Moves gathering{moves.sources, from_swaps(count)};
  move_lines(queue, Axis::columns, gathering, left, columns, {.source = lower});
  move_lines(queue, Axis::rows, gathering, corner, rows, {.source = strictly_lower});
  copy(graph, rows, mirrored, transform_of(mirror));
  add(graph, mirrored, top);
  permute(queue, Axis::rows, shortened, top);

  const Moves scattering{gathering.targets, moves.targets};
  copy(graph, top, rows, transform_of(mirror));
  move_lines(queue, Axis::columns, scattering, columns, left, {.target = lower});
  move_lines(queue, Axis::rows, scattering, rows, corner, {.target = strictly_lower});
}

#define INSTANTIATE(T)                                                                         \
  template Tiled<T> principal_submatrix<T>(Queue, const Tiled<T>&, const std::vector<Index>&); \
  template void permute_symmetrically<T>(Queue, const Permutation&, const Tiled<T>&, Index, Op);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
