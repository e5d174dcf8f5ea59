// Large tiles over ScaLAPACK's small blocks.
//
// What a rank has of a stretch of rows and a stretch of columns is one rectangle of its local array, and so can be a
// tile. Those tiles make a matrix whose rows and columns are permuted within each stretch. A product does not mind the
// order, as long as its factors have it too. For a triangle or a factorization, the ranks exchange lines within each
// stretch. That needs no second array, since each rank gets as many as it gives.
#pragma once

#include "algorithms/parts/permute.hpp"
#include "codelets/modes.hpp"
#include "tiles/storage.hpp"

namespace tegula::detail {

/// The tiles of a matrix, with its rows and columns in some order.
template <Scalar T>
struct Permuted {
  Tiled<T> tiles;
  Permutation rows{};
  Permutation cols{};
};

/// Whether `tiles_over_blocks` can take it: a block-cyclic view that BLAS can work on.
inline bool has_local_arrays(const Region& a) { return a.storage->buffer && a.distribution().grid != Grid{}; }

/// The tiles nearest to these that are made of a view's whole blocks.
TileSize whole_blocks(const Region& a, TileSize tile);

/// A view where it lies, in tiles of at most that size.
template <Scalar T>
Permuted<T> tiles_over_blocks(const Region& a, TileSize tile);

/// What `copy_permuted` makes of its source.
struct PermutedCopy {
  Transform transform{};  ///< What is outside its part is left alone.
  bool real_diagonal = false;
};

/// Fills the given rows and columns of the tiles of `to`. If `from` has the same tiles, those must hold the same
/// entries in both orders.
template <Scalar T>
void copy_permuted(Queue queue, const Permuted<T>& from, const Permuted<T>& to, Range rows, Range cols,
                   const PermutedCopy& how = {});

/// Brings the lines of A into the orders of `to`, which has the same tiles. Stretches outside the part stay as they
/// are.
template <Scalar T>
void reorder(Graph& graph, const Permuted<T>& a, const Permuted<T>& to, Part part);

}  // namespace tegula::detail
