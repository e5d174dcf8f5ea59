// A matrix as algorithms see it.
#pragma once

#include <functional>
#include <memory>

#include "runtime/graph.hpp"
#include "tiles/tiling.hpp"

namespace tegula::detail {

/// The tiles of one matrix.
class TileSet {
 public:
  /// Tiles of its own. If this rank has no room for its part, the graph fails.
  /// `share` is the part of them that will ever be written.
  TileSet(Graph& graph, Tiling tiling, std::size_t element, double share);
  /// Tiles over the caller's memory. `home` gives the place of an entry of this rank's.
  TileSet(std::shared_ptr<Team> team, Tiling tiling, std::size_t element,
          const std::function<Home(Index, Index)>& home);
  ~TileSet();
  TileSet(const TileSet&) = delete;
  TileSet& operator=(const TileSet&) = delete;
  TileSet(TileSet&&) = delete;
  TileSet& operator=(TileSet&&) = delete;

  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] const std::shared_ptr<Team>& team() const { return team_; }

  [[nodiscard]] bool borrowed() const { return borrowed_; }
  /// Whether it was made from data on a device, and so should stay there.
  [[nodiscard]] bool on_gpus() const { return on_gpus_; }

  /// The rectangle, which must lie within one tile.
  [[nodiscard]] Patch patch(Range rows, Range cols) const;

 private:
  std::shared_ptr<Team> team_;
  Tiling tiling_;
  std::vector<std::shared_ptr<Tile>> tiles_;
  bool borrowed_;
  bool on_gpus_ = false;
  std::size_t reserved_ = 0;
};

/// Throws `ResourceError` if the matrix is larger than the memory of all ranks together.
void check_capacity(const Team& team, Shape shape, std::size_t element);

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

 private:
  static Range within(Range outer, Range inner) { return {outer.begin + inner.begin, outer.begin + inner.end}; }

  std::shared_ptr<const TileSet> tiles_;
  Range rows_;
  Range cols_;
};

/// A matrix whose entries are undefined until tasks write them.
template <class T>
Tiled<T> allocate(Graph& graph, Tiling tiling, double share = 1) {
  return Tiled<T>(std::make_shared<TileSet>(graph, std::move(tiling), sizeof(T), share));
}

template <class T>
Tiled<T> allocate(Graph& graph, Shape shape, const Distribution& distribution) {
  check_capacity(*graph.team(), shape, sizeof(T));
  return allocate<T>(graph, Tiling::cyclic(shape, distribution));
}

/// The same with the rows of `like`, on the same ranks.
template <class T>
Tiled<T> allocate_beside(Graph& graph, const Tiled<T>& like, Index cols) {
  check_capacity(*graph.team(), {like.rows(), cols}, sizeof(T));
  return allocate<T>(graph, like.tiling().with_cols(cols));
}

}  // namespace tegula::detail
