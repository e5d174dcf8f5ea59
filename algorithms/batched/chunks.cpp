#include "algorithms/batched/chunks.hpp"

#include <fmt/format.h>

#include "tiles/defaults.hpp"

namespace tegula::detail {

void expect_stack(const Call& call, std::string_view name, const Stack& stack, Index count, Shape shape) {
  if (stack.count() == count && Shape{stack.rows, stack.cols} == shape) return;
  call.refuse(fmt::format("{} is {} matrices of {} x {}, but must be {} of {} x {}", name, stack.count(), stack.rows,
                          stack.cols, count, shape.rows, shape.cols));
}

Chunks::Chunks(Call& call, const Stack& a, std::size_t element, TileSize tile, Grid grid)
    : call_(&call), count_(a.count()) {
  // They take no memory and no room in a file, but every rank would keep a status for each.
  if (constexpr Index most_empty = 1 << 24; a.entries.rows == 0 && count_ > most_empty)
    call.refuse(fmt::format("a batch may have {} empty matrices, and this one has {}", most_empty, count_));
  const Distribution has = a.entries.distribution();
  const bool chunked = has.grid.rows == 1 && has.tile.rows >= a.entries.rows;
  distribution_ = complete_for_batch(overridden(chunked ? has : Distribution{}, tile, grid), call.context(),
                                     {a.entries.rows, count_}, element);
}

Distribution Chunks::distribution(Index entries) const {
  Distribution chosen = distribution_;
  chosen.tile.rows = std::max<Index>(entries, 1);
  return chosen;
}

}  // namespace tegula::detail
