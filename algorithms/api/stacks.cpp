// The routines of <tegula/batch.hpp>.
#include <fmt/format.h>

#include <algorithm>

#include <tegula/batch.hpp>

#include "runtime/scalars.hpp"
#include "tiles/defaults.hpp"
#include "tiles/storage.hpp"

namespace tegula {
namespace detail {
namespace {

/// Empty if nothing is wrong with them.
std::string fault_of_sizes(Index count, Index rows, Index cols) {
  if (std::min({count, rows, cols}) >= 0 && Shape{rows, cols}.area() <= INT32_MAX) return {};
  return fmt::format(
      "a batch cannot have {} matrices of {} x {}: no size may be negative, and a matrix has fewer than 2^31 entries",
      count, rows, cols);
}

Stack unusable_stack(const std::shared_ptr<ContextImpl>& context, Index count, const std::string& reason) {
  return {unusable(context, {0, count}, reason)};
}

}  // namespace

Stack checked(Stack stack) {
  std::string fault = fault_of_sizes(stack.count(), stack.rows, stack.cols);
  if (fault.empty() && stack.entries.rows != stack.rows * stack.cols)
    fault =
        fmt::format("a column of {} entries is not a matrix of {} x {}", stack.entries.rows, stack.rows, stack.cols);
  return fault.empty() ? stack : unusable_stack(context_of(stack.entries), stack.count(), fault);
}

template <Scalar T>
Stack zero_stack(const Context& context, Index count, Index rows, Index cols, Layout layout) {
  if (const std::string fault = fault_of_sizes(count, rows, cols); !fault.empty()) refuse(context, fault);
  const Distribution distribution = complete_for_batch({}, *context.impl(), {rows * cols, count}, sizeof(T));
  return {zeros<T>(context, rows * cols, count, distribution), rows, cols, layout};
}

// Where columns are padded, column j of all the matrices is a shard, and so no padding is ever touched.
Stack strided(const Context& context, Element element, const Shard<const void>& first, Index count, Index stride,
              const ViewOptions& options) {
  if (const std::string fault = fault_of_sizes(count, first.rows, first.cols); !fault.empty())
    return unusable_stack(context.impl(), count, fault);
  const bool by_rows = options.layout == Layout::row_major;
  const auto [length, lines] = by_rows ? Shape{first.cols, first.rows} : Shape{first.rows, first.cols};
  const auto clears = [](Index step, Index inner_step, Index inner_count, Index last) {
    return static_cast<double>(step) >= Shape{inner_step, inner_count - 1}.area() + static_cast<double>(last);
  };
  if (count <= 1) stride = length * lines;
  const bool empty = count == 0 || length * lines == 0;
  const bool apart = count == 1 || clears(stride, first.ld, lines, length) || clears(first.ld, stride, count, length);
  if (!empty && (first.ld < length || stride < length || !apart)) {
    return unusable_stack(
        context.impl(), count,
        fmt::format("batch_view: {} x {} matrices overlap with a leading dimension of {} and a stride of {}",
                    first.rows, first.cols, first.ld, stride));
  }
  if (!empty && Shape{first.ld, lines}.area() * static_cast<double>(element.size) >= 0x1p62)
    return unusable_stack(context.impl(), count, "batch_view: it is larger than any address space");

  const bool packed = empty || first.ld == length;
  std::vector<Shard<const void>> shards;
  for (Index j = 0; j < (packed ? 1 : lines); ++j) {
    const auto* start = static_cast<const std::byte*>(first.data);
    if (start != nullptr) start += j * first.ld * static_cast<Index>(element.size);
    shards.push_back({start, packed ? length * lines : length, count, stride, first.stream});
  }
  return {sharded(context, element, shards, Split::rows,
                  {.stream = options.stream, .rank = options.rank, .owner = options.owner}),
          first.rows, first.cols, options.layout};
}

#define INSTANTIATE(T) template Stack zero_stack<T>(const Context&, Index, Index, Index, Layout);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace detail

std::vector<Index> BatchInfo::failures() const {
  std::vector<Index> places;
  for (Index k = 0; const Status status : statuses_) {
    if (status != Status::ok) places.push_back(k);
    ++k;
  }
  return places;
}

}  // namespace tegula
