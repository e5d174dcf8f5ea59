// Where a matrix is cut, and which rank owns each piece.
#pragma once

#include <vector>

#include <tegula/distribution.hpp>

#include "runtime/block.hpp"

namespace tegula::detail {

/// The rows or columns [begin, end).
struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

/// Consecutive ranges.
using Ranges = std::vector<Range>;

/// Pieces of one size, but for the last.
Ranges even_cuts(Range range, Index size);

/// Cuts each stretch into even pieces, in multiples of eight where there is a choice.
Ranges cut_panels(const Ranges& stretches, Index widest);

/// The coarsest ranges that lie each within one of `a` and one of `b`.
Ranges common_cuts(const Ranges& a, const Ranges& b);

/// What lies within `bounds`.
Ranges clipped(const Ranges& ranges, Range bounds);

/// One dimension of a tiling.
struct Partition {
  struct Piece {
    Range range;
    int place;  ///< Its row or column of the grid.
    bool operator==(const Piece&) const = default;
  };
  std::vector<Piece> pieces;

  /// The first piece has the size `first`, unless that is zero.
  static Partition cyclic(Index extent, Index block, int places, int source, Index first = 0);

  [[nodiscard]] Index extent() const { return pieces.empty() ? 0 : pieces.back().range.end; }
  /// The number of the piece that holds an index.
  [[nodiscard]] std::size_t find(Index index) const;
  /// What lies within a range, counted from its start, with no piece longer than `longest`.
  [[nodiscard]] Partition slice(Range range, Index longest = INT64_MAX) const;
  /// The ranges of `slice(range)`.
  [[nodiscard]] Ranges ranges(Range range) const;

  bool operator==(const Partition&) const = default;
};

struct Tiling {
  Shape shape;
  Partition rows;  ///< Both axes of an empty matrix have no pieces.
  Partition cols;
  /// What the axes were made from, with nothing left to choose. Slices keep it.
  Distribution distribution;

  /// Throws `InvalidArgument` if there would be too many tiles.
  static Tiling cyclic(Shape shape, const Distribution& distribution);

  [[nodiscard]] int owner(std::size_t i, std::size_t j) const;
  /// The ranks that own any of a block.
  [[nodiscard]] std::vector<int> owners(Range i, Range j) const;

  /// The tiling of a matrix with the same rows on the same ranks, and any number of columns.
  [[nodiscard]] Tiling with_cols(Index count) const;
  /// The same in one column of tiles, which lies where its own last does. And likewise with its columns.
  [[nodiscard]] Tiling with_one_column(Index count) const;
  [[nodiscard]] Tiling with_one_row(Index count) const;
  [[nodiscard]] bool same_rows(const Tiling& other) const;
};

/// Both throw `InvalidArgument` if there would be too many tiles: along a side, and the second also on a rank.
void check_cut_count(Shape shape, TileSize tile);
void check_tile_count(Shape shape, TileSize tile, Grid grid);

/// The rank at a position of the grid.
int rank_at(const Distribution& distribution, int p, int q);

/// The row and column of a rank in the grid. One that is not in it has neither: both are -1.
std::pair<int, int> position_of(const Distribution& distribution, int rank);

/// The ranks of the grid, row by row.
std::vector<int> ranks_of(const Distribution& distribution);

/// The distribution that puts entry (j, i) where the given one puts (i, j).
Distribution transposed(const Distribution& distribution);

}  // namespace tegula::detail
