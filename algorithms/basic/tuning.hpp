// The sizes that shape the factorizations. They depend on the tiles and on whether there are GPUs, never on the number
// of threads.
#pragma once

#include <algorithm>

#include <tegula/distribution.hpp>

#include "runtime/team.hpp"

namespace tegula::detail::tuning {

/// A panel of width w adds about 1.5 w/n to the flops of a QR, and is the depth of the update's products.
inline Index qr_panel(const Team& team, Shape shape) {
  if (team.totals().gpus > 0) return 512;
  constexpr Index step = 48;  // Whole register tiles, for our kernels and for common GEMMs.
  return std::clamp<Index>(std::min(shape.rows, shape.cols) / 32 / step, 1, 4) * step;
}

/// Those of Cholesky and LU add none, and the wider they are, the less often swaps go through the matrix.
inline Index elimination_panel(const Team& team) { return team.totals().gpus > 0 ? 512 : 384; }

/// The pivots of a panel are ranked on a core, at a cost that is cubic in its width.
inline Index pivoted_panel(const Team& team, Shape shape) { return std::min<Index>(qr_panel(team, shape), 128); }

/// The sketch has this many columns more than a panel, so that even the last pivot's norm is known within a fifth.
inline constexpr Index oversampling = 16;

/// Rotations are made one after another, so their panels are narrow. A task takes up to `rotated_rows` rows, and is cut
/// where `givens_panel` rows in a row have nothing to annihilate.
inline constexpr Index givens_panel = 48;
inline constexpr Index rotated_rows = 1024;

/// The most tiles, and the most rows (in tile widths, and at least), that are treated as one.
struct Bundle {
  Index tiles;
  Index rows;
  [[nodiscard]] Index most_rows(TileSize tile) const {
    return std::clamp<Index>(tiles / 2 * tile.cols, rows, INT32_MAX);
  }
};

/// One task factors a QR panel up to this height. Beyond it TSQR, which doubles the panel's flops, pays by its
/// parallelism.
inline constexpr Bundle strip{.tiles = 32, .rows = 16384};

/// All that a rank has, as far as one tile can hold it.
inline constexpr Bundle whole_rank{.tiles = Index{1} << 24, .rows = INT32_MAX};

/// One task updates this much of a column: enough for the sum of the partial products to cost nothing.
inline constexpr Bundle group{.tiles = 8, .rows = 4096};

/// Triangles that one task merges: few enough to add little work to the critical path.
inline constexpr std::size_t fan_in = 8;

/// On a core, a leaf of 64 columns fills half of the second cache. A GPU takes a whole tile at once.
inline Index leaf_rows(const Team& team, Shape tile, std::size_t element) {
  return std::max(tile.cols, team.totals().gpus > 0 ? tile.rows : 4096 / static_cast<Index>(element));
}

}  // namespace tegula::detail::tuning
