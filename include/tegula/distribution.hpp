// How a matrix is cut into tiles and dealt to ranks.
#pragma once

#include <vector>

#include <tegula/types.hpp>

namespace tegula {

/// The size of a full tile. Zero leaves the choice to Tegula.
struct TileSize {
  Index rows = 0;
  Index cols = 0;

  constexpr TileSize() = default;
  constexpr TileSize(Index order) : rows(order), cols(order) {}
  constexpr TileSize(Index height, Index width) : rows(height), cols(width) {}
  bool operator==(const TileSize&) const = default;
};

/// A grid of ranks. It may have fewer than the context. Zero by zero leaves the choice to Tegula.
struct Grid {
  int rows = 0;
  int cols = 0;

  bool operator==(const Grid&) const = default;
};

/// A 2D block-cyclic distribution: tile (i, j) lies at ((source_row + i) mod grid.rows, (source_col + j) mod
/// grid.cols).
struct Distribution {
  TileSize tile{};
  Grid grid{};
  int source_row = 0;
  int source_col = 0;
  /// The rank at grid position (p, q) is `ranks[p * grid.cols + q]`. Empty stands for 0, 1, 2, ...
  std::vector<int> ranks{};

  bool operator==(const Distribution&) const = default;
};

}  // namespace tegula
