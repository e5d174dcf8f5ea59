// The sizes that shape a QR. They depend on the tiles and on whether there are GPUs, never on the number of threads.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "runtime/team.hpp"

namespace tegula::detail::qr_tuning {

/// A panel of width w adds about 1.5 w/n to the flops, and is the depth of the update's products.
inline Index widest_panel(const Team& team) {
  if (auto* e = std::getenv("TGW")) return std::atol(e);
  return team.totals().gpus > 0 ? 512 : 128;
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

/// On a core, a group of eight reflectors fills half of the first cache. A GPU takes a whole tile at once.
inline Index leaf_rows(const Team& team, Shape tile, std::size_t element) {
  Index b = 2048;
  if (auto* e = std::getenv("TGL")) b = std::atol(e);
  return std::max(tile.cols, team.totals().gpus > 0 ? tile.rows : b / static_cast<Index>(element));
}

}  // namespace tegula::detail::qr_tuning
