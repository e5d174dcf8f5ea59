// Turns the caller's description of its memory into a view.
#include <fmt/format.h>

#include <algorithm>

#include "runtime/digest.hpp"
#include "tiles/defaults.hpp"
#include "tiles/storage.hpp"

namespace tegula::detail {
namespace {

Shape stored(Shape shape, bool transposed) { return transposed ? Shape{shape.cols, shape.rows} : shape; }

void check_shape(Index rows, Index cols) {
  if (rows < 0 || cols < 0) throw InvalidArgument(fmt::format("its size is {} x {}", rows, cols));
}

/// Checks an array of this rank's, and finds out where it lies.
UserBuffer::Array adopt(const ContextImpl& context, const UserBuffer& buffer, const Shard<const void>& given,
                        Shape shape) {
  UserBuffer::Array array{static_cast<std::byte*>(const_cast<void*>(given.data)), shape, given.ld, {}, given.stream};
  if (shape.area() == 0) return array;
  if (given.data == nullptr) throw InvalidArgument("its pointer is null");
  if (given.ld < shape.rows) {
    throw InvalidArgument(fmt::format("its leading dimension is {}, but its {} have {} entries", given.ld,
                                      buffer.transposed ? "rows" : "columns", shape.rows));
  }
  if (Shape{given.ld, shape.cols}.area() * static_cast<double>(buffer.element) >= 0x1p62) {
    throw InvalidArgument("it is larger than any address space");
  }
  // Asking would start CUDA, so a context without GPUs takes any pointer without a stream for the host's.
  if (!context.gpu_ids().empty() || given.stream != nullptr) array.place = devices::locate(given.data);
  const int device = array.place.device;
  if (device != devices::host && std::ranges::count(context.gpu_ids(), device) == 0) {
    throw InvalidArgument(fmt::format("it lies on GPU {}, which is not one of the context's", device));
  }
  // Kernels and cuBLAS load a complex number in one access, while C++ aligns it only as its parts.
  if (device != devices::host && reinterpret_cast<std::uintptr_t>(given.data) % buffer.element != 0) {
    throw InvalidArgument(fmt::format("it lies on a GPU, where its address must be a multiple of {}", buffer.element));
  }
  return array;
}

/// One rank's fault must not stop it alone, so it waits in the view for the first collective call.
template <class Describe>
Region make_view(const Context& context, Element element, Shape shape, const ViewOptions& options,
                 const Describe& describe) {
  auto storage = std::make_shared<Storage>();
  storage->context = context.impl();
  storage->buffer = std::make_unique<UserBuffer>();
  UserBuffer& buffer = *storage->buffer;
  buffer.element = element.size;
  buffer.owner = options.owner;
  buffer.transposed = options.layout == Layout::row_major;
  Digest digest;
  try {
    describe(buffer, storage->distribution, digest.add(element.size, element.complex, options.layout, options.rank));
  } catch (const InvalidArgument& error) {
    if (context.ranks() == 1) throw InvalidArgument(fmt::format("view: {}", error.what()));
    storage->defect = error.what();
  }
  storage->digest = digest.value();
  return {std::move(storage), 0, 0, shape.rows, shape.cols};
}

/// A dimension of a block-cyclic matrix. Returns how much of it is at `place`.
Index deal(Partition& partition, std::vector<UserBuffer::Start>& starts, int places, int place) {
  if (places == 1 && !partition.pieces.empty()) partition.pieces = {{{0, partition.extent()}, 0}};  // It is contiguous.
  Index local = 0;
  for (const auto& piece : partition.pieces) {
    starts.push_back({0, local});
    if (piece.place == place) local += piece.range.size();
  }
  return local;
}

}  // namespace

Region sharded(const Context& context, Element element, const std::vector<Shard<const void>>& shards, Split split,
               const ViewOptions& options) {
  Shape shape;
  for (const auto& s : shards)
    shape = split == Split::rows ? Shape{shape.rows + s.rows, s.cols} : Shape{s.rows, shape.cols + s.cols};

  return make_view(context, element, shape, options, [&](UserBuffer& buffer, Distribution& /*none*/, Digest& digest) {
    if (options.rank < every_rank || options.rank >= context.ranks()) {
      throw InvalidArgument(fmt::format("its rank is {}, but the context has {}", options.rank, context.ranks()));
    }
    const int holder = std::max(options.rank, 0);
    buffer.mirrored = options.rank == every_rank && context.ranks() > 1;
    buffer.blocks = {stored(shape, buffer.transposed), {}, {}, {.grid = {1, 1}}};
    if (holder != 0) buffer.blocks.distribution.ranks = {holder};
    const bool here = context.rank() == holder ||
                      (buffer.mirrored && std::ranges::any_of(shards, [](const auto& s) { return s.data != nullptr; }));

    const bool stacked = (split == Split::rows) != buffer.transposed;
    Partition& along = stacked ? buffer.blocks.rows : buffer.blocks.cols;
    Partition& across = stacked ? buffer.blocks.cols : buffer.blocks.rows;
    const Index width = stacked ? buffer.blocks.shape.cols : buffer.blocks.shape.rows;
    for (const auto& shard : shards) {
      check_shape(shard.rows, shard.cols);
      digest.add(shard.rows, shard.cols);
      const Shape part = stored({shard.rows, shard.cols}, buffer.transposed);
      if ((stacked ? part.cols : part.rows) != width) throw InvalidArgument("its shards do not fit together");
      if (part.area() == 0) continue;
      (stacked ? buffer.row_starts : buffer.col_starts).push_back({along.pieces.size(), 0});
      along.pieces.push_back({{along.extent(), along.extent() + (stacked ? part.rows : part.cols)}, 0});
      if (here) buffer.arrays.push_back(adopt(*context.impl(), buffer, shard, part));
    }
    across.pieces.push_back({{0, width}, 0});
    (stacked ? buffer.col_starts : buffer.row_starts).push_back({0, 0});
  });
}

// The stride along a side of one entry means nothing.
Region strided(const Context& context, Element element, const void* data, std::array<Index, 2> shape,
               std::array<Index, 2> strides, ViewOptions options) {
  const auto [rows, cols] = shape;
  const auto [down, across] = strides;
  const bool is_empty = rows == 0 || cols == 0;
  const bool by_columns = is_empty || rows == 1 || down == 1;
  if (!by_columns && cols != 1 && across != 1)
    return unusable(context.impl(), {rows, cols},
                    fmt::format("view: its strides are {} and {}, but one must be 1", down, across));
  options.layout = by_columns ? Layout::column_major : Layout::row_major;
  const Index of_columns = is_empty || cols == 1 ? rows : across;
  return sharded(context, element, {{data, rows, cols, by_columns ? of_columns : down, options.stream}}, Split::rows,
                 options);
}

Region block_cyclic(const Context& context, Element element, const Shard<const void>& whole,
                    const Distribution& distribution, const ViewOptions& options) {
  const Shape shape{whole.rows, whole.cols};
  return make_view(context, element, shape, options, [&](UserBuffer& buffer, Distribution& kept, Digest& digest) {
    check_shape(whole.rows, whole.cols);
    check(distribution, context.ranks());
    if (distribution.tile.rows == 0 || distribution.tile.cols == 0 || distribution.grid == Grid{}) {
      throw InvalidArgument("a block-cyclic view needs its tile size and its grid");
    }
    check({options.first_block}, context.ranks());
    digest.add(distribution, options.first_block);
    kept = distribution;

    buffer.blocks = {
        stored(shape, buffer.transposed), {}, {}, buffer.transposed ? transposed(distribution) : distribution};
    const Distribution& d = buffer.blocks.distribution;
    if (shape.area() > 0) {  // Blocks need not become tiles, so only those along each side are counted.
      const auto [rows, cols] = buffer.blocks.shape;
      check_cut_count({rows, cols}, d.tile);
      const Shape first = stored({options.first_block.rows, options.first_block.cols}, buffer.transposed);
      buffer.blocks.rows = Partition::cyclic(rows, d.tile.rows, d.grid.rows, d.source_row, first.rows);
      buffer.blocks.cols = Partition::cyclic(cols, d.tile.cols, d.grid.cols, d.source_col, first.cols);
    }
    const auto [p, q] = position_of(d, context.rank());
    const Shape local{deal(buffer.blocks.rows, buffer.row_starts, d.grid.rows, p),
                      deal(buffer.blocks.cols, buffer.col_starts, d.grid.cols, q)};
    buffer.arrays.push_back(adopt(*context.impl(), buffer, whole, local));
  });
}

}  // namespace tegula::detail
