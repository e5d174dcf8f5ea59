#include "algorithms/parts/interleaved.hpp"

#include <map>

#include "algorithms/parts/entrywise.hpp"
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

  [[nodiscard]] Window<T> operator()(Range i, Range j) const { return transposed_ ? tiles_(j, i) : tiles_(i, j); }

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

}  // namespace

template <Scalar T>
void copy_from_interleaved(Graph& graph, const Region& from, const Tiled<T>& to, Transform transform) {
  const Shares<T> shares(from, to, transform.transpose);
  for (const auto [row, column] : tiles_to_write(graph, to, shares)) {
    const auto& i = shares.rows.cuts[row.number];
    const auto& j = shares.cols.cuts[column.number];
    const Window<T> tile = to(i.range, j.range);
    const Part part = transform.part.from(i.range.begin, j.range.begin);
    if (!part.meets(tile.shape())) {
      graph.submit(Fill<T>{part.strict() ? T{1} : T{0}, part.diagonal}, tile);
      continue;
    }
    Windows<T> sources;
    for (const Range q : j.shares) {
      for (const Range p : i.shares) sources.push_back(shares(p, q));
    }
    graph.submit(Interleave<T>{i.runs, j.runs, {transform.transpose, transform.conjugate, part}}, sources, tile);
    for (const Window<T>& source : sources) graph.drop_copies(*source.tile);
  }
}

template <Scalar T>
void copy_to_interleaved(Graph& graph, const Tiled<T>& from, const Region& to, Transform transform) {
  const Shares<T> shares(to, from, transform.transpose);
  for (const auto [row, column] : blocks_to_read(graph, from.row_ranges(), from.col_ranges(), from, shares)) {
    const auto& i = shares.rows.cuts[row.number];
    const auto& j = shares.cols.cuts[column.number];
    const Window<T> tile = from(i.range, j.range);
    for (std::size_t q = 0; q < j.shares.size(); ++q) {
      for (std::size_t p = 0; p < i.shares.size(); ++p) {
        const Window<T> share = shares(i.shares[p], j.shares[q]);
        const bool here = share.owner() == tile.owner();
        const Window<T> picked = here ? share : workspace<T>(share.rows, share.cols, tile.owner());
        graph.submit(PickShare<T>{i.runs[p], j.runs[q], transform}, tile, picked);
        if (!here) copy(Queue(graph).continuation(), picked, share);
      }
    }
  }
}

#define INSTANTIATE(T)                                                                       \
  template void copy_from_interleaved<T>(Graph&, const Region&, const Tiled<T>&, Transform); \
  template void copy_to_interleaved<T>(Graph&, const Tiled<T>&, const Region&, Transform);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
