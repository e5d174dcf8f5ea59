#include "tiles/tiling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <tegula/error.hpp>

namespace tegula::detail {
int rank_at(const Distribution& distribution, int p, int q) {
  const int position = (p * distribution.grid.cols) + q;
  return distribution.ranks.empty() ? position : distribution.ranks[static_cast<std::size_t>(position)];
}

std::vector<int> ranks_of(const Distribution& distribution) {
  std::vector<int> ranks = distribution.ranks;
  for (auto rank = static_cast<int>(ranks.size()); rank < distribution.grid.rows * distribution.grid.cols; ++rank)
    ranks.push_back(rank);
  return ranks;
}

Ranges even_cuts(Range range, Index size) {
  Ranges ranges;
  for (Index at = range.begin; at < range.end; at += size) ranges.push_back({at, std::min(at + size, range.end)});
  return ranges;
}

Ranges common_cuts(const Ranges& a, const Ranges& b) {
  Ranges common;
  for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
    common.push_back({std::max(i->begin, j->begin), std::min(i->end, j->end)});
    if (i->end == common.back().end) ++i;
    if (j->end == common.back().end) ++j;
  }
  return common;
}

Ranges clipped(const Ranges& ranges, Range bounds) {
  Ranges within;
  for (const Range range : ranges) {
    const Range part{std::max(range.begin, bounds.begin), std::min(range.end, bounds.end)};
    if (part.size() > 0) within.push_back(part);
  }
  return within;
}

Axis Axis::cyclic(Index extent, Index block, int places, int source) {
  Axis axis;
  for (Index begin = 0; begin < extent; begin = axis.extent()) {
    const auto place = static_cast<int>((source + std::ssize(axis.pieces)) % places);
    axis.pieces.push_back({{begin, begin + std::min(block, extent - begin)}, place});
  }
  return axis;
}

std::size_t Axis::find(Index index) const {
  const auto piece = std::ranges::upper_bound(pieces, index, {}, [](const Piece& p) { return p.range.end; });
  return static_cast<std::size_t>(piece - pieces.begin());
}

Axis Axis::slice(Range range, Index longest) const {
  Axis axis;
  if (pieces.empty()) return axis;
  for (Index at = range.begin; at < range.end; at = range.begin + axis.extent()) {
    const Piece& piece = pieces[find(at)];
    const Index size = std::min({piece.range.end - at, range.end - at, longest});
    axis.pieces.push_back({{at - range.begin, at - range.begin + size}, piece.place});
  }
  return axis;
}

Ranges Axis::ranges(Range range) const {
  Ranges all;
  for (const Piece& piece : slice(range).pieces) all.push_back(piece.range);
  return all;
}

void check_tile_count(Shape shape, TileSize tile) {
  constexpr double most_tiles = 1 << 24;  // Every rank keeps a small record of every tile.
  const auto count = [](Index extent, Index size) {
    return std::ceil(static_cast<double>(extent) / static_cast<double>(size));
  };
  if (count(shape.rows, tile.rows) * count(shape.cols, tile.cols) > most_tiles) {
    throw InvalidArgument(
        fmt::format("tiles of {} x {} are too small for a {} x {} matrix: at most {} tiles are allowed", tile.rows,
                    tile.cols, shape.rows, shape.cols, most_tiles));
  }
}

Tiling Tiling::cyclic(Shape shape, const Distribution& d) {
  if (shape.area() == 0) return {shape, {}, {}, d};
  check_tile_count(shape, d.tile);
  return {shape, Axis::cyclic(shape.rows, d.tile.rows, d.grid.rows, d.source_row),
          Axis::cyclic(shape.cols, d.tile.cols, d.grid.cols, d.source_col), d};
}

int Tiling::owner(std::size_t i, std::size_t j) const {
  return rank_at(distribution, rows.pieces[i].place, cols.pieces[j].place);
}

Tiling Tiling::with_cols(Index count) const {
  Tiling tiling = cyclic({shape.rows, count}, distribution);
  if (count > 0 && !rows.pieces.empty()) tiling.rows = rows;
  return tiling;
}

bool Tiling::same_rows(const Tiling& other) const {
  return rows == other.rows && distribution.grid == other.distribution.grid &&
         distribution.ranks == other.distribution.ranks;
}

Distribution transposed(const Distribution& d) {
  Distribution t{{d.tile.cols, d.tile.rows}, {d.grid.cols, d.grid.rows}, d.source_col, d.source_row, {}};
  for (int q = 0; q < d.grid.cols; ++q) {
    for (int p = 0; p < d.grid.rows; ++p) t.ranks.push_back(rank_at(d, p, q));
  }
  return t;
}

}  // namespace tegula::detail
