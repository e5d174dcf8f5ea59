#include "algorithms/parts/permuted.hpp"

#include <map>
#include <numeric>

#include "algorithms/parts/send_buffers.hpp"
#include "codelets/entrywise/copy_segments.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// One dimension of `tiles_over_blocks`.
struct LocalOrder {
  LocalOrder(const Partition& blocks, Range range, Index block, int places, Index tile) {
    tiles = blocks.slice(range, tile);
    if (places == 1 || tile < 2 * block) return;
    const std::vector<Partition::Piece> small = blocks.slice(range).pieces;
    tiles = {};
    const auto step = static_cast<std::size_t>(places);
    const std::size_t stretch = step * static_cast<std::size_t>(tile / block);
    for (std::size_t begin = 0; begin < small.size(); begin += stretch) {
      const std::size_t end = std::min(begin + stretch, small.size());
      for (std::size_t first = begin; first < std::min(begin + step, end); ++first) {
        for (std::size_t k = first; k < end; k += step) {
          for (Index line = small[k].range.begin; line < small[k].range.end; ++line) lines.push_back(line);
        }
        tiles.pieces.push_back({{tiles.extent(), std::ssize(lines)}, small[first].place});
      }
    }
    tiles = tiles.slice({0, range.size()}, tile);  // The first block may be larger than the others.
    if (std::ranges::is_sorted(lines)) lines.clear();
  }

  [[nodiscard]] Index line(Index k) const { return lines.empty() ? k : lines[static_cast<std::size_t>(k)]; }

  Partition tiles;
  Permutation lines;
};

/// The lines that a tile of the source and one of the target share, along one dimension.
struct Overlap {
  Range source;
  Range target;
  Range lines;   ///< The first and the last in the whole matrix.
  Range packed;  ///< Among those of all overlaps, one after another.
  std::shared_ptr<const Segments> direct, packing, unpacking;
};

Overlap overlap_of(Range source, Range target, Segments direct, Index& total) {
  Segments packing = direct;
  Segments unpacking = direct;
  Range lines{INT64_MAX, 0};
  Index count = 0;
  for (std::size_t k = 0; k < direct.size(); ++k) {
    packing[k].to = unpacking[k].from = count;
    count += direct[k].count;
    lines = {std::min(lines.begin, direct[k].line), std::max(lines.end, direct[k].line + direct[k].count)};
  }
  total += count;
  const auto shared = [](Segments& segments) { return std::make_shared<const Segments>(std::move(segments)); };
  return {source, target, lines, {total - count, total}, shared(direct), shared(packing), shared(unpacking)};
}

std::vector<Overlap> overlaps(const Ranges& sources, const Permutation& from, const Ranges& targets,
                              const Permutation& to) {
  const Permutation place_of = inverse(from);
  std::vector<Overlap> all;
  Index total = 0;
  for (const Range target : targets) {
    std::map<std::size_t, Segments> by_source;
    Segment* last = nullptr;
    Range source{};
    for (Index k = target.begin; k < target.end; ++k) {
      const Index line = to.empty() ? k : to[static_cast<std::size_t>(k)];
      const Index place = from.empty() ? line : place_of[static_cast<std::size_t>(line)];
      if (last != nullptr && line == last->line + last->count && place < source.end &&
          place == source.begin + last->from + last->count) {
        ++last->count;
        continue;
      }
      const auto found = std::ranges::upper_bound(sources, place, {}, &Range::end);
      source = *found;
      last = &by_source[static_cast<std::size_t>(found - sources.begin())].emplace_back(
          Segment{place - source.begin, k - target.begin, line, 1});
    }
    for (auto& [number, segments] : by_source)
      all.push_back(overlap_of(sources[number], target, std::move(segments), total));
  }
  return all;
}

/// The fewest tiles at a time that hold the same lines in both orders.
Ranges stretches(const Ranges& tiles, const Permutation& one, const Permutation& other) {
  Ranges all;
  Index reach = 0;
  for (const Range tile : tiles) {
    if (reach <= tile.begin) all.push_back(tile);
    all.back().end = tile.end;
    for (const Permutation* order : {&one, &other}) {
      if (!order->empty())
        reach = std::max(reach, *std::max_element(order->begin() + tile.begin, order->begin() + tile.end) + 1);
    }
  }
  return all;
}

}  // namespace

// Where a side is contiguous, its tiles end where those of the other do.
TileSize whole_blocks(const Region& a, TileSize tile) {
  const Distribution has = a.distribution();
  const auto nearest = [](Index size, Index unit) { return std::max<Index>((size + (unit / 2)) / unit, 1) * unit; };
  const auto fitted = [&](Index size, Index block) { return block > 2 * size ? size : nearest(size, block); };
  TileSize whole = tile;
  if (has.grid.rows > 1) whole.rows = fitted(tile.rows, has.tile.rows);
  if (has.grid.cols > 1) whole.cols = fitted(tile.cols, has.tile.cols);
  if (has.grid.rows == 1 && tile.rows % tile.cols == 0)
    whole.rows = (tile.rows + whole.cols - 1) / whole.cols * whole.cols;
  if (has.grid.cols == 1 && tile.cols == tile.rows) whole.cols = whole.rows;
  return whole;
}

template <Scalar T>
Permuted<T> tiles_over_blocks(const Region& a, TileSize tile) {
  const UserBuffer& buffer = *a.storage->buffer;
  Distribution d = buffer.blocks.distribution;
  check_tile_count({a.rows, a.cols}, tile, d.grid);
  LocalOrder rows(buffer.blocks.rows, {a.row, a.row + a.rows}, d.tile.rows, d.grid.rows, tile.rows);
  LocalOrder cols(buffer.blocks.cols, {a.col, a.col + a.cols}, d.tile.cols, d.grid.cols, tile.cols);
  d.tile = tile;
  const auto origin = [&](Index i, Index j) { return buffer.origin(a.row + rows.line(i), a.col + cols.line(j)); };
  const Tiled<T> tiles(std::make_shared<TileSet>(
      a.storage->context, Tiling{{a.rows, a.cols}, rows.tiles, cols.tiles, d}, sizeof(T), origin));
  return {tiles, std::move(rows.lines), std::move(cols.lines)};
}

// No tile of either travels, but only what is picked from it. In place, all is picked before any is overwritten.
template <Scalar T>
void copy_permuted(Queue queue, const Permuted<T>& from, const Permuted<T>& to, Range rows, Range cols,
                   const PermutedCopy& how) {
  const Graph& graph = queue.graph();
  const bool turned = how.transform.transpose;
  const bool in_place = from.tiles.tiles() == to.tiles.tiles();
  const OpView<T> source = transposed_if(turned, from.tiles);
  auto down =
      overlaps(source.row_ranges(), turned ? from.cols : from.rows, clipped(to.tiles.row_ranges(), rows), to.rows);
  auto across =
      overlaps(source.col_ranges(), turned ? from.rows : from.cols, clipped(to.tiles.col_ranges(), cols), to.cols);
  std::erase_if(down, [&](const Overlap& i) { return !source.holds_rows(i.source) && !to.tiles.holds_rows(i.target); });
  std::erase_if(across,
                [&](const Overlap& j) { return !source.holds_cols(j.source) && !to.tiles.holds_cols(j.target); });
  to.tiles.block(rows, cols).drop_copies(graph);

  struct Route {
    const Overlap* i;
    const Overlap* j;
    typename SendBuffers<T>::Block block;
    Window<T> picked{};
  };
  std::vector<Route> routes;
  SendBuffers<T> buffers;
  for (const Overlap& j : across) {
    for (const Overlap& i : down) {
      const int sender = source.owner(i.source, j.source);
      const int receiver = to.tiles.owner(i.target, j.target);
      const Part part = how.transform.part.from(i.lines.begin, j.lines.begin);
      if (!graph.involves(sender, receiver) || !part.meets({i.lines.size(), j.lines.size()})) continue;
      buffers.reserve(routes.emplace_back(Route{&i, &j, {sender, receiver, i.packed, j.packed}}).block);
    }
  }
  for (auto& [i, j, block, picked] : routes) {
    if (block.from == block.to && !in_place) continue;
    picked = buffers.place(block).value_or(workspace<T>(block.rows.size(), block.cols.size(), block.from));
    queue.submit(CopySegments<T>{i->packing, j->packing, how.transform}, source(i->source, j->source), picked);
  }
  const Queue then = queue.continuation();
  for (const bool local : {true, false}) {
    for (const auto& [i, j, block, picked] : routes) {
      if (local != (block.from == block.to)) continue;
      const Window<T> target = to.tiles(i->target, j->target);
      if (picked.tile) {
        then.submit(CopySegments<T>{i->unpacking, j->unpacking, {.part = how.transform.part}, how.real_diagonal},
                    picked, target);
      } else {
        queue.submit(CopySegments<T>{i->direct, j->direct, how.transform, how.real_diagonal},
                     source(i->source, j->source), target);
      }
    }
  }
}

// Each core has two steps at a time, whose buffers the next then find mapped.
template <Scalar T>
void reorder(Graph& graph, const Permuted<T>& a, const Permuted<T>& to, Part part) {
  if (a.rows == to.rows && a.cols == to.cols) return;
  const Distribution& d = a.tiles.distribution();
  const Index height = std::max<Index>(tuning::exchanged_bytes / Index{sizeof(T)} / d.tile.cols, 1) * d.grid.rows;
  const Ranges down =
      a.rows == to.rows ? even_cuts({0, a.tiles.rows()}, height) : stretches(a.tiles.row_ranges(), a.rows, to.rows);
  const Index at_a_time = 2 * std::max<Index>(graph.schedule().cores / graph.ranks().size(), 1);
  Index submitted = 0;
  for (const Cut& j : numbered(stretches(a.tiles.col_ranges(), a.cols, to.cols))) {
    const Part beside = part.from(0, j.begin);
    const Range wanted{beside.first_row(0, a.tiles.rows()), beside.end_row(j.size() - 1, a.tiles.rows())};
    Ranges steps;
    for (const Range i : down) {
      if (i.end <= wanted.begin || i.begin >= wanted.end) continue;
      if (steps.empty() || i.end - steps.back().begin > height) steps.push_back(i);
      steps.back().end = i.end;
    }
    for (const Range i : steps) {
      copy_permuted(in_turn(graph, j.number), a, to, i, j);
      if (++submitted % at_a_time == 0) graph.wait();
    }
  }
}

#define INSTANTIATE(T)                                                                                              \
  template Permuted<T> tiles_over_blocks<T>(const Region&, TileSize);                                               \
  template void copy_permuted<T>(Queue, const Permuted<T>&, const Permuted<T>&, Range, Range, const PermutedCopy&); \
  template void reorder<T>(Graph&, const Permuted<T>&, const Permuted<T>&, Part);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
