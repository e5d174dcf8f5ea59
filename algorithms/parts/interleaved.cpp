#include "algorithms/parts/interleaved.hpp"

#include <map>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/send_buffers.hpp"
#include "codelets/entrywise/fill.hpp"
#include "codelets/entrywise/interleave.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// One dimension of a view, with the lines of each cut sorted by the place that has them.
struct SortedAxis {
  struct Sorted {
    Range range;
    std::vector<Runs> runs;  ///< For each share.
    Ranges shares;           ///< In the sorted order.
  };

  /// `first` is where the view starts among the `blocks`.
  SortedAxis(const Partition& blocks, Index first, const Ranges& ranges) {
    for (const Range range : ranges) {
      std::map<int, Runs> by_place;
      for (const auto& [block, place] : blocks.slice({first + range.begin, first + range.end}).pieces)
        by_place[place].push_back({block.begin, block.size()});
      Sorted& cut = cuts.emplace_back(Sorted{range, {}, {}});
      for (auto& [place, runs] : by_place) {
        Range share{sorted.extent(), sorted.extent()};
        for (const Run run : runs) share.end += run.count;
        sorted.pieces.push_back({share, place});
        origins.push_back(first + range.begin + runs.front().first);
        cut.shares.push_back(share);
        cut.runs.push_back(std::move(runs));
      }
    }
  }

  std::vector<Sorted> cuts;
  Partition sorted;
  std::vector<Index> origins;  ///< Of each share among the blocks.
};

/// A view, seen from the tiles of another matrix.
template <Scalar T>
class Shares {
 public:
  Shares(const Region& view, const Tiled<T>& other, bool transposed)
      : rows(axis_of(view, !transposed, other.row_ranges())),
        cols(axis_of(view, transposed, other.col_ranges())),
        transposed_(transposed) {
    const UserBuffer& buffer = *view.storage->buffer;
    const SortedAxis& down = transposed ? cols : rows;
    const SortedAxis& across = transposed ? rows : cols;
    const auto origin = [&](Index i, Index j) {
      return buffer.origin(down.origins[down.sorted.find(i)], across.origins[across.sorted.find(j)]);
    };
    const Tiling tiling{
        {down.sorted.extent(), across.sorted.extent()}, down.sorted, across.sorted, buffer.blocks.distribution};
    tiles_ = Tiled<T>(std::make_shared<TileSet>(view.storage->context, tiling, sizeof(T), origin));
  }

  struct Share {
    Window<T> window;
    Range rows;  ///< In the sorted order, and as it is stored.
    Range cols;
    const Runs* row_runs;  ///< In the tile.
    const Runs* col_runs;
  };

  /// Those of a tile of the other matrix, column by column.
  [[nodiscard]] std::vector<Share> of(const Cut& row, const Cut& column) const {
    const auto& i = rows.cuts[row.number];
    const auto& j = cols.cuts[column.number];
    std::vector<Share> all;
    for (const Cut& q : numbered(j.shares)) {
      for (const Cut& p : numbered(i.shares)) {
        const auto [down, across] = transposed_ ? std::pair(q, p) : std::pair(p, q);
        all.push_back({tiles_(down, across), down, across, &i.runs[p.number], &j.runs[q.number]});
      }
    }
    return all;
  }

  // As an operand of a `TileRange`, for the cuts of the other matrix.
  [[nodiscard]] bool holds_rows(const Cut& i) const { return side().holds_rows(rows.cuts[i.number].range); }
  [[nodiscard]] bool holds_cols(const Cut& j) const { return side().holds_cols(cols.cuts[j.number].range); }

  SortedAxis rows;
  SortedAxis cols;

 private:
  static SortedAxis axis_of(const Region& view, bool stored_rows, const Ranges& ranges) {
    const Tiling& blocks = view.storage->buffer->blocks;
    return {stored_rows ? blocks.rows : blocks.cols, stored_rows != is_transposed(view) ? view.row : view.col, ranges};
  }

  [[nodiscard]] OpView<T> side() const { return transposed_if(transposed_, tiles_); }

  bool transposed_;
  Tiled<T> tiles_;
};

template <Scalar T>
void interleave(Graph& graph, const Blocks& blocks, const Shares<T>& shares, const Tiled<T>& to, Transform transform) {
  const auto shares_of = [&](const Cut& i, const Cut& j) {
    const bool is_copied = transform.part.from(i.begin, j.begin).meets({i.size(), j.size()});
    return is_copied ? shares.of(i, j) : decltype(shares.of(i, j))();
  };
  SendBuffers<T> buffers;
  for (const auto& [i, j] : blocks) {
    for (const auto& share : shares_of(i, j))
      buffers.reserve({share.window.owner(), to.owner(i, j), share.rows, share.cols});
  }
  std::vector<Windows<T>> sources;
  for (const auto& [i, j] : blocks) {
    sources.emplace_back();
    for (const auto& share : shares_of(i, j)) {
      const auto packed = buffers.place({share.window.owner(), to.owner(i, j), share.rows, share.cols});
      if (packed) graph.submit(Copy<T>{}, share.window, *packed);
      sources.back().push_back(packed.value_or(share.window));
    }
  }
  for (auto source = sources.begin(); const auto& [i, j] : blocks) {
    const Windows<T> windows = std::move(*source++);
    const Part part = transform.part.from(i.begin, j.begin);
    if (windows.empty()) {
      graph.submit(Fill<T>{part.strict() ? T{1} : T{0}, part.diagonal}, to(i, j));
      continue;
    }
    graph.submit(Interleave<T>{shares.rows.cuts[i.number].runs,
                               shares.cols.cuts[j.number].runs,
                               {transform.transpose, transform.conjugate, part}},
                 windows, to(i, j));
    for (const Window<T>& window : windows) {
      if (window.whole()) graph.drop_copies(*window.tile);
    }
  }
}

template <Scalar T>
void pick_shares(Graph& graph, const Blocks& blocks, const Tiled<T>& from, const Shares<T>& shares,
                 Transform transform) {
  SendBuffers<T> buffers;
  for (const auto& [i, j] : blocks) {
    for (const auto& share : shares.of(i, j))
      buffers.reserve({from.owner(i, j), share.window.owner(), share.rows, share.cols});
  }
  const Queue then = Queue(graph).continuation();
  std::vector<std::pair<Window<T>, Window<T>>> to_unpack;
  for (const auto& [i, j] : blocks) {
    const Window<T> tile = from(i, j);
    for (const auto& [window, rows, cols, row_runs, col_runs] : shares.of(i, j)) {
      const bool here = window.owner() == tile.owner();
      const auto packed = buffers.place({tile.owner(), window.owner(), rows, cols});
      const Window<T> picked = here ? window : packed.value_or(workspace<T>(window.rows, window.cols, tile.owner()));
      graph.submit(PickShare<T>{*row_runs, *col_runs, transform}, tile, picked);
      if (packed) to_unpack.emplace_back(picked, window);
      if (!packed && !here) copy(then, picked, window);
    }
  }
  for (const auto& [packed, window] : to_unpack) then.submit(Copy<T>{}, packed, window);
}

}  // namespace

template <Scalar T>
void copy_from_interleaved(Graph& graph, const Region& from, const Tiled<T>& to, Transform transform) {
  const Shares<T> shares(from, to, transform.transpose);
  in_steps(tiles_to_write(graph, to, shares), to, from.distribution().grid,
           [&](const Blocks& blocks) { interleave(graph, blocks, shares, to, transform); });
}

template <Scalar T>
void copy_to_interleaved(Graph& graph, const Tiled<T>& from, const Region& to, Transform transform) {
  const Shares<T> shares(to, from, transform.transpose);
  in_steps(blocks_to_read(graph, from.row_ranges(), from.col_ranges(), from, shares), from, to.distribution().grid,
           [&](const Blocks& blocks) { pick_shares(graph, blocks, from, shares, transform); });
}

#define INSTANTIATE(T)                                                                       \
  template void copy_from_interleaved<T>(Graph&, const Region&, const Tiled<T>&, Transform); \
  template void copy_to_interleaved<T>(Graph&, const Tiled<T>&, const Region&, Transform);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
