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
Loan::Array adopt(const Team& team, const Loan& loan, const Shard<const void>& given, Shape shape) {
  Loan::Array array{static_cast<std::byte*>(const_cast<void*>(given.data)), shape, given.ld, {}, given.stream};
  if (shape.area() == 0) return array;
  if (given.data == nullptr) throw InvalidArgument("its pointer is null");
  if (given.ld < shape.rows) {
    throw InvalidArgument(fmt::format("its leading dimension is {}, but its {} have {} entries", given.ld,
                                      loan.transposed ? "rows" : "columns", shape.rows));
  }
  if (Shape{given.ld, shape.cols}.area() * static_cast<double>(loan.element) >= 0x1p62) {
    throw InvalidArgument("it is larger than any address space");
  }
  // Asking would start CUDA, so a context without GPUs takes any pointer without a stream for the host's.
  if (!team.gpu_ids().empty() || given.stream != nullptr) array.place = devices::locate(given.data);
  const int device = array.place.device;
  if (device != devices::host && std::ranges::count(team.gpu_ids(), device) == 0) {
    throw InvalidArgument(fmt::format("it lies on GPU {}, which is not one of the context's", device));
  }
  return array;
}

/// One rank's fault must not stop it alone, so it waits in the view for the first collective call.
template <class Describe>
Region make_view(const Context& context, std::size_t element, Shape shape, const ViewOptions& options,
                 const Describe& describe) {
  auto storage = std::make_shared<Storage>();
  storage->team = context.team();
  storage->loan = std::make_unique<Loan>();
  Loan& loan = *storage->loan;
  loan.element = element;
  loan.transposed = options.layout == Layout::row_major;
  Digest digest;
  try {
    describe(loan, storage->distribution, digest.add(element, options.layout, options.rank));
  } catch (const InvalidArgument& error) {
    if (context.ranks() == 1) throw InvalidArgument(fmt::format("view: {}", error.what()));
    storage->defect = error.what();
  }
  storage->digest = digest.value();
  return {std::move(storage), 0, 0, shape.rows, shape.cols};
}

/// A dimension of a block-cyclic matrix. Returns how much of it is at `place`.
Index deal(Axis& axis, std::vector<Loan::Start>& starts, int places, int place) {
  if (places == 1 && !axis.pieces.empty()) axis.pieces = {{{0, axis.extent()}, 0}};  // It is contiguous.
  Index local = 0;
  for (const auto& piece : axis.pieces) {
    starts.push_back({0, local});
    if (piece.place == place) local += piece.range.size();
  }
  return local;
}

}  // namespace

Region sharded(const Context& context, std::size_t element, const std::vector<Shard<const void>>& shards, Split split,
               const ViewOptions& options) {
  Shape shape;
  for (const auto& s : shards)
    shape = split == Split::rows ? Shape{shape.rows + s.rows, s.cols} : Shape{s.rows, shape.cols + s.cols};

  return make_view(context, element, shape, options, [&](Loan& loan, Distribution& /*none*/, Digest& digest) {
    if (options.rank < every_rank || options.rank >= context.ranks()) {
      throw InvalidArgument(fmt::format("its rank is {}, but the context has {}", options.rank, context.ranks()));
    }
    const int holder = std::max(options.rank, 0);
    loan.mirrored = options.rank == every_rank && context.ranks() > 1;
    loan.blocks = {stored(shape, loan.transposed), {}, {}, {.grid = {1, 1}}};
    if (holder != 0) loan.blocks.distribution.ranks = {holder};
    const bool here = context.rank() == holder ||
                      (loan.mirrored && std::ranges::any_of(shards, [](const auto& s) { return s.data != nullptr; }));

    const bool stacked = (split == Split::rows) != loan.transposed;
    Axis& along = stacked ? loan.blocks.rows : loan.blocks.cols;
    Axis& across = stacked ? loan.blocks.cols : loan.blocks.rows;
    const Index width = stacked ? loan.blocks.shape.cols : loan.blocks.shape.rows;
    for (const auto& shard : shards) {
      check_shape(shard.rows, shard.cols);
      digest.add(shard.rows, shard.cols);
      const Shape part = stored({shard.rows, shard.cols}, loan.transposed);
      if ((stacked ? part.cols : part.rows) != width) throw InvalidArgument("its shards do not fit together");
      if (part.area() == 0) continue;
      (stacked ? loan.row_starts : loan.col_starts).push_back({along.pieces.size(), 0});
      along.pieces.push_back({{along.extent(), along.extent() + (stacked ? part.rows : part.cols)}, 0});
      if (here) loan.arrays.push_back(adopt(*context.team(), loan, shard, part));
    }
    across.pieces.push_back({{0, width}, 0});
    (stacked ? loan.col_starts : loan.row_starts).push_back({0, 0});
  });
}

Region block_cyclic(const Context& context, std::size_t element, const Shard<const void>& whole,
                    const Distribution& distribution, const ViewOptions& options) {
  const Shape shape{whole.rows, whole.cols};
  return make_view(context, element, shape, options, [&](Loan& loan, Distribution& kept, Digest& digest) {
    check_shape(whole.rows, whole.cols);
    check(distribution, context.ranks());
    if (distribution.tile.rows == 0 || distribution.tile.cols == 0 || distribution.grid == Grid{}) {
      throw InvalidArgument("a block-cyclic view needs its tile size and its grid");
    }
    digest.add(distribution);
    kept = distribution;

    loan.blocks = {stored(shape, loan.transposed), {}, {}, loan.transposed ? transposed(distribution) : distribution};
    const Distribution& d = loan.blocks.distribution;
    if (shape.area() > 0) {  // Blocks need not become tiles, so only those along each side are counted.
      const auto [rows, cols] = loan.blocks.shape;
      check_cut_count({rows, cols}, d.tile);
      loan.blocks.rows = Axis::cyclic(rows, d.tile.rows, d.grid.rows, d.source_row);
      loan.blocks.cols = Axis::cyclic(cols, d.tile.cols, d.grid.cols, d.source_col);
    }
    const auto [p, q] = position_of(d, context.rank());
    const Shape local{deal(loan.blocks.rows, loan.row_starts, d.grid.rows, p),
                      deal(loan.blocks.cols, loan.col_starts, d.grid.cols, q)};
    loan.arrays.push_back(adopt(*context.team(), loan, whole, local));
  });
}

}  // namespace tegula::detail
