#include "algorithms/parts/permute.hpp"

#include <map>
#include <numeric>

#include "codelets/permutation/move_lines.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// The lines that go from one place of the grid to another, by way of a buffer.
struct Route {
  using ByPiece = std::map<std::size_t, std::shared_ptr<Moves>>;

  Index count = 0;
  ByPiece packing;
  ByPiece unpacking;

  static void add(std::shared_ptr<Moves>& moves, Index source, Index target) {
    if (!moves) moves = std::make_shared<Moves>();
    moves->sources.push_back(source);
    moves->targets.push_back(target);
  }
};

/// Only those from or to a piece that is `held`.
std::map<std::pair<int, int>, Route> routes_of(const Permutation& permutation, const Partition& partition,
                                               const std::vector<bool>& held) {
  std::map<std::pair<int, int>, Route> routes;
  for (Index target = -1; const Index source : permutation) {
    if (source == ++target) continue;
    const std::size_t from = partition.find(source);
    const std::size_t to = partition.find(target);
    if (!held[from] && !held[to]) continue;
    Route& route = routes[{partition.pieces[from].place, partition.pieces[to].place}];
    Route::add(route.packing[from], source - partition.pieces[from].range.begin, route.count);
    Route::add(route.unpacking[to], route.count++, target - partition.pieces[to].range.begin);
  }
  return routes;
}

}  // namespace

Permutation from_swaps(Index count, const std::vector<Index>& swaps, Index first) {
  Permutation permutation(static_cast<std::size_t>(count - first));
  std::iota(permutation.begin(), permutation.end(), 0);
  for (Index i = first; i < std::ssize(swaps); ++i)
    std::iter_swap(permutation.begin() + (i - first),
                   permutation.begin() + (swaps[static_cast<std::size_t>(i)] - first));
  return permutation;
}

Permutation inverse(const Permutation& permutation) {
  Permutation result(permutation.size());
  for (Index i = 0; const Index source : permutation) result[static_cast<std::size_t>(source)] = i++;
  return result;
}

template <Scalar T>
void permute(Queue queue, Axis axis, const Permutation& permutation, const Tiled<T>& a) {
  a.drop_copies(queue.graph());
  if (!a.holds_any()) return;
  const bool rows = axis == Axis::rows;
  if (std::ranges::is_sorted(permutation)) return;
  if (rows && a.distribution().grid.rows == 1 && queue.graph().schedule().on_host) {
    const PermuteRows<T> task{std::make_shared<const Permutation>(permutation)};
    const Ranges down = clipped(a.row_ranges(), {0, std::ssize(permutation)});
    for (const Range j : a.col_ranges()) {
      if (a.holds_cols(j)) queue.submit(task, a(down, j));
    }
    return;
  }

  const Tiling tiling = a.tiling();
  const Partition& partition = rows ? tiling.rows : tiling.cols;
  const OpView<T> as_rows = transposed_if(!rows, a);
  std::vector<bool> held;
  held.reserve(partition.pieces.size());
  for (const auto& piece : partition.pieces) held.push_back(as_rows.holds_rows(piece.range));
  const auto routes = routes_of(permutation, partition, held);

  for (const Range across : rows ? a.col_ranges() : a.row_ranges()) {
    if (!as_rows.holds_cols(across)) continue;
    const auto tile = [&](std::size_t k) {
      return rows ? a(partition.pieces[k].range, across) : a(across, partition.pieces[k].range);
    };
    // A buffer that is begun is filled and emptied before more are.
    Windows<T> buffers;
    for (const auto& [places, route] : routes) {
      const Shape shape = rows ? Shape{route.count, across.size()} : Shape{across.size(), route.count};
      buffers.push_back(workspace<T>(shape.rows, shape.cols, tile(route.packing.begin()->first).owner()));
      for (Queue next = queue; const auto& [k, moves] : route.packing)
        std::exchange(next, queue.continuation()).submit(MoveLines<T>{axis, moves}, tile(k), buffers.back());
    }
    for (auto buffer = buffers.begin(); const auto& [places, route] : routes) {
      for (const auto& [k, moves] : route.unpacking)
        queue.continuation().submit(MoveLines<T>{axis, moves}, *buffer, tile(k));
      ++buffer;
    }
  }
}

#define INSTANTIATE(T) template void permute<T>(Queue, Axis, const Permutation&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
