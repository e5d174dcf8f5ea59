// The sizes that shape a QR. They depend on the tiles and on whether there are GPUs, never on the number of threads.
#pragma once

#include <algorithm>

#include "runtime/team.hpp"

namespace tegula::detail::qr_tuning {

/// A panel of width w adds about 1.5 w/n to the flops, and is the depth of the update's products.
inline Index widest_panel(const Team& team, Shape shape) {
  if (team.totals().gpus > 0) return 512;
  constexpr Index step = 48;  // Whole register tiles, for our kernels and for common GEMMs.
  return std::clamp<Index>(std::min(shape.rows, shape.cols) / 32 / step, 1, 4) * step;
}

/// The most tiles, and the most rows (in tile widths, and at least), that are treated as one.
struct Bundle {
  Index tiles;
  Index rows;
  [[nodiscard]] Index most_rows(TileSize tile) const { return std::max(rows, tiles / 2 * tile.cols); }
};

/// One task factors a panel up to this height. Beyond it TSQR, which doubles the panel's flops, pays by its
/// parallelism.
inline constexpr Bundle strip{.tiles = 32, .rows = 16384};

/// One task updates this much of a column: enough for the sum of the partial products to cost nothing.
inline constexpr Bundle group{.tiles = 8, .rows = 4096};

/// Triangles that one task merges: few enough to add little work to the critical path.
inline constexpr std::size_t fan_in = 8;

/// On a core, a leaf of 64 columns fills half of the second cache. A GPU takes a whole tile at once.
inline Index leaf_rows(const Team& team, Shape tile, std::size_t element) {
  return std::max(tile.cols, team.totals().gpus > 0 ? tile.rows : 4096 / static_cast<Index>(element));
}

}  // namespace tegula::detail::qr_tuning
