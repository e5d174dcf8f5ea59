#include "tiles/tiling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <tegula/error.hpp>

namespace tegula::detail {
namespace {

Index pieces_of(Index extent, Index size) { return (extent / size) + (extent % size == 0 ? 0 : 1); }

[[noreturn]] void refuse_tiles(Shape shape, TileSize tile, const std::string& limit) {
  throw InvalidArgument(fmt::format("tiles of {} x {} are too small for a {} x {} matrix: at most {}", tile.rows,
                                    tile.cols, shape.rows, shape.cols, limit));
}

}  // namespace

int rank_at(const Distribution& distribution, int p, int q) {
  const int position = (p * distribution.grid.cols) + q;
  return distribution.ranks.empty() ? position : distribution.ranks[static_cast<std::size_t>(position)];
}

std::pair<int, int> position_of(const Distribution& d, int rank) {
  const auto at = d.ranks.empty() ? rank : static_cast<int>(std::ranges::find(d.ranks, rank) - d.ranks.begin());
  if (at >= d.grid.rows * d.grid.cols) return {-1, -1};
  return {at / d.grid.cols, at % d.grid.cols};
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

Ranges cut_panels(const Ranges& stretches, Index widest) {
  Ranges panels;
  for (const Range stretch : stretches) {
    const Index count = (stretch.size() + widest - 1) / widest;
    const Index width = std::min(widest, (((stretch.size() + count - 1) / count) + 7) / 8 * 8);
    for (const Range panel : even_cuts(stretch, width)) panels.push_back(panel);
  }
  return panels;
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

Partition Partition::cyclic(Index extent, Index block, int places, int source, Index first) {
  Partition partition;
  for (Index begin = 0; begin < extent; begin = partition.extent()) {
    const auto place = static_cast<int>((source + std::ssize(partition.pieces)) % places);
    partition.pieces.push_back(
        {{begin, begin + std::min(begin == 0 && first > 0 ? first : block, extent - begin)}, place});
  }
  return partition;
}

std::size_t Partition::find(Index index) const {
  if (pieces.empty() || index < pieces.front().range.end) return 0;
  if (pieces.size() > 2) {  // All but the first and the last mostly have one size.
    const auto guess = static_cast<std::size_t>(1 + ((index - pieces[1].range.begin) / pieces[1].range.size()));
    if (guess < pieces.size() && pieces[guess].range.begin <= index && index < pieces[guess].range.end) return guess;
  }
  const auto piece = std::ranges::upper_bound(pieces, index, {}, [](const Piece& p) { return p.range.end; });
  return static_cast<std::size_t>(piece - pieces.begin());
}

Partition Partition::slice(Range range, Index longest) const {
  Partition partition;
  if (pieces.empty()) return partition;
  std::size_t k = find(range.begin);
  for (Index at = range.begin; at < range.end; at = range.begin + partition.extent()) {
    const Piece& piece = pieces[at < pieces[k].range.end ? k : ++k];
    const Index size = std::min({piece.range.end - at, range.end - at, longest});
    partition.pieces.push_back({{at - range.begin, at - range.begin + size}, piece.place});
  }
  return partition;
}

Ranges Partition::ranges(Range range) const {
  Ranges all;
  if (range.size() <= 0) return all;
  const std::size_t last = find(range.end - 1);
  all.reserve(last + 1 - find(range.begin));
  for (std::size_t k = find(range.begin); k <= last && k < pieces.size(); ++k) {
    const Range piece = pieces[k].range;
    all.push_back({std::max(piece.begin, range.begin) - range.begin, std::min(piece.end, range.end) - range.begin});
  }
  return all;
}

void check_cut_count(Shape shape, TileSize tile) {
  constexpr Index most_cuts = 1 << 24;  // Every rank keeps all of them.
  if (std::max(pieces_of(shape.rows, tile.rows), pieces_of(shape.cols, tile.cols)) > most_cuts)
    refuse_tiles(shape, tile, fmt::format("{} tiles are allowed along a side", most_cuts));
}

void check_tile_count(Shape shape, TileSize tile, Grid grid) {
  // StarPU takes some 5 KB for each, which is more than the entries of a tiny one.
  const Index most_tiles = Shape{tile.rows, tile.cols}.area() < 256 ? 1 << 16 : 1 << 20;
  check_cut_count(shape, tile);
  if (pieces_of(shape.rows, tile.rows) * pieces_of(shape.cols, tile.cols) / grid.rows / grid.cols > most_tiles)
    refuse_tiles(shape, tile, fmt::format("{} such tiles are allowed on a rank", most_tiles));
}

Tiling Tiling::cyclic(Shape shape, const Distribution& d) {
  if (shape.area() == 0) return {shape, {}, {}, d};
  check_tile_count(shape, d.tile, d.grid);
  return {shape, Partition::cyclic(shape.rows, d.tile.rows, d.grid.rows, d.source_row),
          Partition::cyclic(shape.cols, d.tile.cols, d.grid.cols, d.source_col), d};
}

int Tiling::owner(std::size_t i, std::size_t j) const {
  return rank_at(distribution, rows.pieces[i].place, cols.pieces[j].place);
}

std::vector<int> Tiling::owners(Range i, Range j) const {
  const auto places = [](const Partition& partition, Range range, int count) {
    std::vector<int> found;
    for (std::size_t k = partition.find(range.begin); range.size() > 0 && std::ssize(found) < count; ++k) {
      if (std::ranges::count(found, partition.pieces[k].place) == 0) found.push_back(partition.pieces[k].place);
      range.begin = partition.pieces[k].range.end;
    }
    return found;
  };
  std::vector<int> ranks;
  const std::vector<int> across = places(cols, j, distribution.grid.cols);
  for (const int p : places(rows, i, distribution.grid.rows)) {
    for (const int q : across) ranks.push_back(rank_at(distribution, p, q));
  }
  return ranks;
}

Tiling Tiling::with_cols(Index count) const {
  Tiling tiling = cyclic({shape.rows, count}, distribution);
  if (count > 0 && !rows.pieces.empty()) tiling.rows = rows;
  return tiling;
}

Tiling Tiling::with_one_column(Index count) const {
  Tiling tiling{{shape.rows, count}, rows, {{{{0, count}, cols.pieces.back().place}}}, distribution};
  tiling.distribution.tile.cols = count;
  tiling.distribution.source_col = cols.pieces.back().place;
  return tiling;
}

Tiling Tiling::with_one_row(Index count) const {
  Tiling tiling{{count, shape.cols}, {{{{0, count}, rows.pieces.back().place}}}, cols, distribution};
  tiling.distribution.tile.rows = count;
  tiling.distribution.source_row = rows.pieces.back().place;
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
