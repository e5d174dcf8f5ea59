// A matrix as algorithms see it.
#pragma once

#include <memory>

#include "tiles/tile_set.hpp"

namespace tegula::detail {

/// A rectangle of a tile set. Indices count from its own corner, and its first and last tiles may be partial.
template <class T>
class Tiled {
 public:
  Tiled() = default;
  explicit Tiled(std::shared_ptr<const TileSet> tiles)
      : tiles_(std::move(tiles)), rows_{0, tiles_->tiling().shape.rows}, cols_{0, tiles_->tiling().shape.cols} {}

  [[nodiscard]] Index rows() const { return rows_.size(); }
  [[nodiscard]] Index cols() const { return cols_.size(); }
  [[nodiscard]] Shape shape() const { return {rows(), cols()}; }
  [[nodiscard]] bool empty() const { return rows() == 0 || cols() == 0; }

  /// Whether its tile set is a single tile. Setting up a loop over that would take longer than a small task.
  [[nodiscard]] bool is_in_one_tile() const {
    return !empty() && tiles_->tiling().rows.pieces.size() == 1 && tiles_->tiling().cols.pieces.size() == 1;
  }
  /// For a rectangle within one tile.
  [[nodiscard]] Window<T> whole() const { return {tiles_->patch(rows_, cols_)}; }

  /// Where the tiles are cut.
  [[nodiscard]] Ranges row_ranges() const { return empty() ? Ranges{} : tiles_->tiling().rows.ranges(rows_); }
  [[nodiscard]] Ranges col_ranges() const { return empty() ? Ranges{} : tiles_->tiling().cols.ranges(cols_); }

  [[nodiscard]] Window<T> operator()(Range i, Range j) const {
    return {tiles_->patch(within(rows_, i), within(cols_, j))};
  }

  /// The windows of the given rows, in columns `j`.
  [[nodiscard]] Windows<T> operator()(const Ranges& is, Range j) const {
    Windows<T> list;
    for (const Range i : is) list.push_back((*this)(i, j));
    return list;
  }

  /// The rank of the first entry of a block.
  [[nodiscard]] int owner(Range i, Range j) const {
    const Tiling& all = tiles_->tiling();
    return all.owner(all.rows.find(rows_.begin + i.begin), all.cols.find(cols_.begin + j.begin));
  }

  /// The ranks that own any of it.
  [[nodiscard]] std::vector<int> owners() const { return tiles_->tiling().owners(rows_, cols_); }

  /// Whether any of some rows lie in this rank's row of the grid, or any of some columns in its column.
  [[nodiscard]] bool holds_rows(Range i) const { return tiles_->holds_rows(within(rows_, i)); }
  [[nodiscard]] bool holds_cols(Range j) const { return tiles_->holds_cols(within(cols_, j)); }
  [[nodiscard]] bool holds_any() const { return !empty() && tiles_->holds_rows(rows_) && tiles_->holds_cols(cols_); }

  /// Whether it has no more of the tile that holds the column, or the row, before `end`.
  [[nodiscard]] bool ends_tile(bool of_columns, Index end) const {
    const Partition& partition = of_columns ? tiles_->tiling().cols : tiles_->tiling().rows;
    const Range own = of_columns ? cols_ : rows_;
    return end == own.size() || partition.find(own.begin + end) != partition.find(own.begin + end - 1);
  }

  /// `Graph::drop_copies` for all its tiles.
  void drop_copies(const Graph& graph) const {
    if (!empty()) tiles_->drop_copies(graph, rows_, cols_);
  }

  [[nodiscard]] Tiled block(Range i, Range j) const {
    Tiled part = *this;
    part.rows_ = within(rows_, i);
    part.cols_ = within(cols_, j);
    return part;
  }
  [[nodiscard]] Tiled row_range(Index begin, Index end) const { return block({begin, end}, {0, cols()}); }
  [[nodiscard]] Tiled col_range(Index begin, Index end) const { return block({0, rows()}, {begin, end}); }

  [[nodiscard]] const Distribution& distribution() const { return tiles_->tiling().distribution; }
  [[nodiscard]] Tiling tiling() const {
    if (empty()) return {shape(), {}, {}, distribution()};
    return {shape(), tiles_->tiling().rows.slice(rows_), tiles_->tiling().cols.slice(cols_), distribution()};
  }

  [[nodiscard]] const std::shared_ptr<const TileSet>& tiles() const { return tiles_; }
  /// Its first row and column in `tiles()`.
  [[nodiscard]] std::pair<Index, Index> offset() const { return {rows_.begin, cols_.begin}; }

 private:
  static Range within(Range outer, Range inner) { return {outer.begin + inner.begin, outer.begin + inner.end}; }

  std::shared_ptr<const TileSet> tiles_;
  Range rows_;
  Range cols_;
};

/// The given columns, from row `first` down.
template <class T>
Tiled<T> below(const Tiled<T>& a, Index first, Range cols) {
  return a.block({first, a.rows()}, cols);
}

/// The stretches of the diagonal that lie each within one tile.
template <class T>
Ranges diagonal_ranges(const Tiled<T>& a) {
  return common_cuts(a.row_ranges(), a.col_ranges());
}

/// A matrix whose entries are undefined until tasks write them.
template <class T>
Tiled<T> allocate(Graph& graph, Tiling tiling, double share = 1) {
  return Tiled<T>(std::make_shared<TileSet>(graph, std::move(tiling), sizeof(T), share));
}

template <class T>
Tiled<T> allocate(Graph& graph, Shape shape, const Distribution& distribution) {
  check_capacity(*graph.context(), shape, sizeof(T));
  return allocate<T>(graph, Tiling::cyclic(shape, distribution));
}

/// The same with the rows of `like`, on the same ranks.
template <class T>
Tiled<T> allocate_beside(Graph& graph, const Tiled<T>& like, Index cols) {
  check_capacity(*graph.context(), {like.rows(), cols}, sizeof(T));
  return allocate<T>(graph, like.tiling().with_cols(cols));
}

}  // namespace tegula::detail
