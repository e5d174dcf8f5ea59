// What a `Matrix` or a `View` refers to.
#pragma once

#include <memory>
#include <string>

#include <tegula/view.hpp>

#include "tiles/tiled.hpp"

namespace tegula::detail {

/// The caller's memory. A row-major matrix is described as the column-major transpose that it also is.
struct UserBuffer {
  /// A column-major array of this rank's.
  struct Array {
    std::byte* data;
    Shape shape;
    Index ld;
    devices::Place place;
    Stream stream;
  };
  /// Where a piece of an axis starts. The two axes' numbers of arrays add up.
  struct Start {
    std::size_t array;
    Index offset;
  };

  Tiling blocks;  ///< Each block is contiguous in one array.
  std::vector<Start> row_starts;
  std::vector<Start> col_starts;
  std::vector<Array> arrays;
  std::size_t element = 0;
  bool transposed = false;
  bool mirrored = false;  ///< Every rank that has arrays has the whole matrix.
  std::shared_ptr<const void> owner;

  [[nodiscard]] Origin origin(Index row, Index col) const;
};

struct Storage {
  std::shared_ptr<ContextImpl> context;
  Distribution distribution;
  std::shared_ptr<const TileSet> tiles;  ///< Either this, or
  std::unique_ptr<UserBuffer> buffer;    ///< this.
  std::string defect;                    ///< What is wrong with this rank's arguments to the view.
  Index digest = 0;                      ///< Of what all ranks must have given alike.
};

/// A `Matrix` that owns the whole of `tiles`, whose tiling is the plain one of its distribution.
Region own(std::shared_ptr<const TileSet> tiles);

/// The context that it belongs to, or did before it was moved from. Null if there is none.
std::shared_ptr<ContextImpl> context_of(const Region& a);

/// Throws `InvalidArgument` on one rank. On several, returns a region that makes the first call throw on all of them.
Region unusable(const std::shared_ptr<ContextImpl>& context, Shape shape, const std::string& reason);

inline bool is_transposed(const Region& a) { return a.storage->buffer && a.storage->buffer->transposed; }

/// Whether it is a block-cyclic view with blocks too small to be good tiles.
bool is_interleaved(const Region& a);

/// What to work in unless options say otherwise: that of the matrix, or none if it is large and interleaved.
Distribution working_distribution(const Region& a, TileSize asked = {});

/// The same, with the tile size and grid of a call's options where they are given.
Distribution wanted_distribution(const Region& a, TileSize tile, Grid grid);

/// Whether BLAS can work on the tiles of `open` as they lie. Local: ranks may differ in their leading dimensions.
bool suits_blas(const Region& a);

/// A stretch of address space.
struct Extent {
  const std::byte* begin = nullptr;
  const std::byte* end = nullptr;

  [[nodiscard]] bool overlaps(const Extent& other) const {
    return std::less()(begin, other.end) && std::less()(other.begin, end);
  }
};

/// The memory of this rank's that a region of the caller's lies in, array by array.
std::vector<std::pair<Extent, const UserBuffer::Array*>> extents(const Region& a);

/// Whether two regions may share an entry on this rank.
bool may_overlap(const Region& a, const Region& b);

/// Whether two regions of one `Matrix` reach into the same tile.
bool share_a_tile(const Region& a, const Region& b);

/// Tiles of at most the given size over a region of the caller's memory, as it is stored. Of mirrors, that of `rank`.
std::shared_ptr<const TileSet> lend(const Region& a, TileSize tile, int rank);

/// A region as it is stored, so transposed if it is row-major. The tile size counts only for the caller's memory.
template <class T>
Tiled<T> open(const Region& a, TileSize tile, int mirror = 0) {
  if (a.storage->buffer) return Tiled<T>(lend(a, tile, mirror));
  return Tiled<T>(a.storage->tiles).block({a.row, a.row + a.rows}, {a.col, a.col + a.cols});
}

}  // namespace tegula::detail
