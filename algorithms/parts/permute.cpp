#include "algorithms/parts/permute.hpp"

#include <map>
#include <numeric>

#include "codelets/entrywise/fill.hpp"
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

/// A matrix, and how it is cut along an axis.
template <Scalar T>
struct CutLines {
  OpView<T> as_rows;
  Partition partition;
  Part part;

  CutLines(Axis axis, const Tiled<T>& a, Part within)
      : as_rows(transposed_if(axis == Axis::columns, a)),
        partition(axis == Axis::rows ? a.tiling().rows : a.tiling().cols),
        part(within) {}

  [[nodiscard]] Range range(std::size_t piece) const { return partition.pieces[piece].range; }
  [[nodiscard]] Window<T> tile(std::size_t piece, Range across) const { return as_rows(range(piece), across); }
  [[nodiscard]] Part part_of(std::size_t piece, Range across) const {
    return as_rows.op == Op::none ? part.from(range(piece).begin, across.begin)
                                  : part.from(across.begin, range(piece).begin);
  }
};

/// Only those from or to a piece that this rank holds.
template <Scalar T>
std::map<std::pair<int, int>, Route> routes_of(const Moves& moves, const CutLines<T>& from, const CutLines<T>& to) {
  std::map<std::pair<int, int>, Route> routes;
  for (std::size_t k = 0; k < moves.sources.size(); ++k) {
    const std::size_t source = from.partition.find(moves.sources[k]);
    const std::size_t target = to.partition.find(moves.targets[k]);
    if (!from.as_rows.holds_rows(from.range(source)) && !to.as_rows.holds_rows(to.range(target))) continue;
    Route& route = routes[{from.partition.pieces[source].place, to.partition.pieces[target].place}];
    Route::add(route.packing[source], moves.sources[k] - from.range(source).begin, route.count);
    Route::add(route.unpacking[target], route.count++, moves.targets[k] - to.range(target).begin);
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

Permutation backwards(Index count) {
  Permutation permutation = from_swaps(count);
  std::ranges::reverse(permutation);
  return permutation;
}

Moves moves_of(const Permutation& permutation) {
  Moves moves;
  for (Index target = -1; const Index source : permutation) {
    if (source == ++target) continue;
    moves.sources.push_back(source);
    moves.targets.push_back(target);
  }
  return moves;
}

Permutation placing(Index count, const std::vector<Index>& sources, Index first) {
  Permutation permutation = from_swaps(count);
  Permutation places = permutation;
  for (const Index source : sources) {
    const Index from = places.begin()[source];
    std::swap(places.begin()[source], places.begin()[permutation.begin()[first]]);
    std::swap(permutation.begin()[from], permutation.begin()[first++]);
  }
  return permutation;
}

Permutation inverse(const Permutation& permutation) {
  Permutation result(permutation.size());
  for (Index i = 0; const Index source : permutation) result[static_cast<std::size_t>(source)] = i++;
  return result;
}

void permute_tail(Permutation& whole, const Permutation& next, Index first) {
  const auto tail = whole.begin() + first;
  std::ranges::copy(permuted(Permutation(tail, tail + std::ssize(next)), next), tail);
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

  move_lines(queue, axis, moves_of(permutation), a, a);
}

template <Scalar T>
void move_lines(Queue queue, Axis axis, const Moves& moves, const Tiled<T>& from, const Tiled<T>& to,
                const MovedParts& parts) {
  to.drop_copies(queue.graph());
  if (from.empty() || (!from.holds_any() && !to.holds_any())) return;
  const CutLines<T> source(axis, from, parts.source);
  const CutLines<T> target(axis, to, parts.target);
  const auto routes = routes_of(moves, source, target);

  for (const Range across : target.as_rows.col_ranges()) {
    if (!target.as_rows.holds_cols(across)) continue;
    // A buffer that is begun is filled and emptied before more are.
    Windows<T> buffers;
    for (const auto& [places, route] : routes) {
      const Shape shape = axis == Axis::rows ? Shape{route.count, across.size()} : Shape{across.size(), route.count};
      const Window<T> buffer = buffers.emplace_back(
          workspace<T>(shape.rows, shape.cols, source.tile(route.packing.begin()->first, across).owner()));
      Queue next = queue;
      if (parts.source.kind != Part::Kind::all) std::exchange(next, queue.continuation()).submit(Fill<T>{0, 0}, buffer);
      for (const auto& [k, packing] : route.packing) {
        const MoveLines<T> task{axis, packing, {.source = source.part_of(k, across)}};
        if (const Window<T> tile = source.tile(k, across); task.parts.source.meets(tile.shape()))
          std::exchange(next, queue.continuation()).submit(task, tile, buffer);
      }
    }
    for (auto buffer = buffers.begin(); const auto& [places, route] : routes) {
      for (const auto& [k, unpacking] : route.unpacking) {
        const MoveLines<T> task{axis, unpacking, {.target = target.part_of(k, across)}};
        if (const Window<T> tile = target.tile(k, across); task.parts.target.meets(tile.shape()))
          queue.continuation().submit(task, *buffer, tile);
      }
      ++buffer;
    }
  }
}

#define INSTANTIATE(T)                                                                                         \
  template void move_lines<T>(Queue, Axis, const Moves&, const Tiled<T>&, const Tiled<T>&, const MovedParts&); \
  template void permute<T>(Queue, Axis, const Permutation&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
