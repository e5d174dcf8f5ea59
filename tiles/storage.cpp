#include "tiles/storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "runtime/digest.hpp"
#include "tiles/defaults.hpp"

namespace tegula::detail {
namespace {

/// With smaller tiles, a factorization loses more than it costs to copy the matrix.
constexpr Index smallest_good_block = 128;
/// A small matrix stays in smaller ones all the same, up to so many.
constexpr double most_small_blocks = 4096;

const Storage& storage_of(const Region& a) {
  if (!a.storage) throw InvalidArgument("the matrix holds nothing: it was moved from, or never made");
  return *a.storage;
}

/// The rows and columns of a region in the matrix as it is stored.
std::pair<Range, Range> stored_ranges(const Region& a) {
  const Range rows{a.row, a.row + a.rows};
  const Range cols{a.col, a.col + a.cols};
  return is_transposed(a) ? std::pair(cols, rows) : std::pair(rows, cols);
}

bool intersect(Index a, Index a_size, Index b, Index b_size) {
  return std::max(a, b) < std::min(a + a_size, b + b_size);
}

/// Whether they are block-cyclic views in which each entry has the same place.
bool view_one_array(const Storage& a, const Storage& b) {
  if (!a.buffer || !b.buffer || a.distribution.grid == Grid{} || a.digest != b.digest) return false;
  const auto& one = a.buffer->arrays;
  const auto& other = b.buffer->arrays;
  return one.size() == 1 && other.size() == 1 && one[0].data == other[0].data && one[0].ld == other[0].ld;
}

}  // namespace

Region unusable(const std::shared_ptr<ContextImpl>& context, Shape shape, const std::string& reason) {
  if (!context || context->ranks().size() == 1) throw InvalidArgument(reason);
  auto storage = std::make_shared<Storage>();
  storage->context = context;
  storage->defect = reason;
  return {std::move(storage), 0, 0, std::max<Index>(shape.rows, 0), std::max<Index>(shape.cols, 0)};
}

std::shared_ptr<ContextImpl> context_of(const Region& a) { return a.storage ? a.storage->context : a.former.lock(); }

Region Region::release() noexcept { return std::exchange(*this, {{}, 0, 0, 0, 0, context_of(*this)}); }

Region Region::block(Index i, Index j, Index m, Index n) const {
  if (std::min({i, j, m, n}) >= 0 && m <= rows - i && n <= cols - j) return {storage, row + i, col + j, m, n, former};
  return unusable(
      context_of(*this), {m, n},
      fmt::format("block: {} x {} entries from ({}, {}) do not lie within a {} x {} matrix", m, n, i, j, rows, cols));
}

Context Region::context() const { return Context(storage_of(*this).context); }
Distribution Region::distribution() const { return storage_of(*this).distribution; }

Origin UserBuffer::origin(Index row, Index col) const {
  const std::size_t i = blocks.rows.find(row);
  const std::size_t j = blocks.cols.find(col);
  const Array& array = arrays[row_starts[i].array + col_starts[j].array];
  const Index local_row = row_starts[i].offset + row - blocks.rows.pieces[i].range.begin;
  const Index local_col = col_starts[j].offset + col - blocks.cols.pieces[j].range.begin;
  return {array.data + ((local_row + (local_col * array.ld)) * static_cast<Index>(element)), array.ld,
          array.place.device};
}

Region own(std::shared_ptr<const TileSet> tiles) {
  const Tiling& tiling = tiles->tiling();
  Storage storage{
      tiles->context(), tiling.distribution, std::move(tiles), {}, {}, Digest().add(tiling.distribution).value()};
  return {std::make_shared<Storage>(std::move(storage)), 0, 0, tiling.shape.rows, tiling.shape.cols};
}

bool is_interleaved(const Region& a) {
  const Distribution& has = a.storage->distribution;
  return a.storage->buffer && has.grid != Grid{} && std::min(has.tile.rows, has.tile.cols) < smallest_good_block;
}

Distribution working_distribution(const Region& a, TileSize asked) {
  Distribution has = a.distribution();
  if (!is_interleaved(a) || asked == has.tile) return has;
  const Shape shape{a.rows, a.cols};
  const bool few_blocks = shape.area() <= most_small_blocks * Shape{has.tile.rows, has.tile.cols}.area();
  return few_blocks && is_small(shape, a.storage->buffer->element) ? has : Distribution{};
}

Distribution wanted_distribution(const Region& a, TileSize tile, Grid grid) {
  return overridden(working_distribution(a, tile), tile, grid);
}

bool suits_blas(const Region& a) {
  const auto& buffer = a.storage->buffer;
  return !buffer ||
         (!buffer->transposed && std::ranges::all_of(buffer->arrays, [](const auto& x) { return x.ld <= INT_MAX; }));
}

std::vector<std::pair<Extent, const UserBuffer::Array*>> extents(const Region& a) {
  std::vector<std::pair<Extent, const UserBuffer::Array*>> all;
  const auto& buffer = a.storage->buffer;
  if (!buffer || a.rows == 0 || a.cols == 0) return all;
  for (const UserBuffer::Array& array : buffer->arrays) {
    if (array.shape.area() == 0) continue;
    const Index entries = array.shape.rows + ((array.shape.cols - 1) * array.ld);
    all.emplace_back(Extent{array.data, array.data + (entries * static_cast<Index>(buffer->element))}, &array);
  }
  return all;
}

bool may_overlap(const Region& a, const Region& b) {
  if (a.storage == b.storage || view_one_array(*a.storage, *b.storage) ||
      (a.storage->tiles && a.storage->tiles == b.storage->tiles))
    return intersect(a.row, a.rows, b.row, b.rows) && intersect(a.col, a.cols, b.col, b.cols);
  for (const auto& one : extents(a)) {
    for (const auto& other : extents(b)) {
      if (one.first.overlaps(other.first)) return true;
    }
  }
  return false;
}

bool share_a_tile(const Region& a, const Region& b) {
  if (!a.storage->tiles || a.storage->tiles != b.storage->tiles) return false;
  if (std::min({a.rows, a.cols, b.rows, b.cols}) == 0) return false;
  const auto meet = [](const Partition& cuts, Index x, Index x_size, Index y, Index y_size) {
    return cuts.find(std::max(x, y)) <= cuts.find(std::min(x + x_size, y + y_size) - 1);
  };
  const Tiling& tiling = a.storage->tiles->tiling();
  return meet(tiling.rows, a.row, a.rows, b.row, b.rows) && meet(tiling.cols, a.col, a.cols, b.col, b.cols);
}

std::shared_ptr<const TileSet> lend(const Region& a, TileSize tile, int rank) {
  const UserBuffer& buffer = *a.storage->buffer;
  const auto [rows, cols] = stored_ranges(a);
  Tiling tiling{{rows.size(), cols.size()}, {}, {}, buffer.blocks.distribution};
  tiling.distribution.tile = tile;
  if (buffer.mirrored && rank != 0) tiling.distribution.ranks = {rank};
  if (tiling.shape.area() > 0) {
    check_tile_count(tiling.shape, tile, tiling.distribution.grid);
    tiling.rows = buffer.blocks.rows.slice(rows, tile.rows);
    tiling.cols = buffer.blocks.cols.slice(cols, tile.cols);
  }
  const auto origin = [&, row = rows.begin, col = cols.begin](Index i, Index j) {
    return buffer.origin(row + i, col + j);
  };
  return std::make_shared<TileSet>(a.storage->context, std::move(tiling), buffer.element, origin);
}

}  // namespace tegula::detail
