#include "algorithms/parts/row_swaps.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/partial_sums.hpp"
#include "codelets/entrywise/fill.hpp"
#include "codelets/entrywise/host.hpp"
#include "codelets/permutation/exchange_rows.hpp"
#include "runtime/digest.hpp"

namespace tegula::detail {
namespace {

/// Applies a plan to the blocks `blocks_of(group)` on the rank `owner_of(group)`, which have a panel's rows, and
/// returns the pivot rows. It is for the caller to put them on top.
template <Scalar T>
Window<T> exchange_rows(Queue queue, const Window<Index>& plan, const PanelStrips<T>& panel, const auto& blocks_of,
                        const auto& owner_of) {
  const bool shared = panel.strips().size() > 1;
  Window<T> top = blocks_of(panel.groups().front()).front().row_range(0, plan.rows);
  if (shared) {
    const Window<T> whole = std::exchange(top, workspace<T>(top.rows, top.cols, top.owner()));
    copy(queue, whole, top);
    std::vector<int> ranks;
    for (const auto& group : panel.groups()) ranks.push_back(owner_of(group));
    queue.broadcast(top, ranks);
  }

  Windows<T> picked;
  for (const auto& group : panel.groups()) {
    const int owner = owner_of(group);
    if (picked.empty() || picked.back().owner() != owner) {
      picked.push_back(workspace<T>(top.rows, top.cols, owner));
      if (shared && queue.graph().involves(owner)) queue.submit(Fill<T>{0, 0}, picked.back());
    }
    if (!queue.graph().involves(plan.owner(), top.owner(), owner)) continue;
    ExchangeRows<T> task;
    for (const Range i : group.ranges) task.firsts.push_back(i.begin);
    queue.submit(std::move(task), plan, top, blocks_of(group), picked.back());
  }
  return sum(queue.continuation(), std::move(picked));
}

}  // namespace

template <Scalar T>
PivotRows<T>::PivotRows(Queue queue, const Window<Index>& plan, const PanelStrips<T>& panel, const Tiled<T>& c)
    : top_(c({0, plan.rows}, {0, c.cols()})),
      rows_(exchange_rows(
          queue, plan, panel, [&](const auto& group) { return c(group.ranges, {0, c.cols()}); },
          [&](const auto& group) { return c.owner(group.ranges.front(), {0, c.cols()}); })) {}

template <Scalar T>
void PivotRows<T>::write_back(Queue queue) const {
  copy(queue, rows_, top_);
}

template <Scalar T>
void swap_within_strips(Queue queue, const Window<Index>& plan, const PanelStrips<T>& panel) {
  const auto tiles = [](const auto& group) {
    Windows<T> blocks;
    PanelStrips<T>::for_each_tile(group, [&](Range /*i*/, const Window<T>& v) { blocks.push_back(v); });
    return blocks;
  };
  exchange_rows(queue, plan, panel, tiles, [](const auto& group) { return group.v.owner(); });
}

SwapList::SwapList(Graph& graph, Index count, Index rows)
    : graph_(&graph), rows_(rows), swaps_(std::make_shared<std::vector<Index>>(static_cast<std::size_t>(count))) {}

void SwapList::add(Queue queue, Index first, const Window<Index>& swaps) {
  const auto keep = [all = swaps_, first](Block<const Index> x) {
    std::transform(x.data, x.data + x.rows, all->begin() + first, [first](Index row) { return first + row; });
  };
  queue.submit(Visit<Index>{keep}, swaps);
}

Future<std::vector<Index>> SwapList::result() const {
  const auto reduce = [swaps = swaps_](const Communicator& ranks) {
    ranks.sum(*swaps);
    return *swaps;
  };
  const auto assume = [rows = rows_](std::vector<Index>& swaps) {
    for (Index i = 0; Index & swap : swaps) {
      swap = i + (Digest().add(i).value() % (rows - i));
      ++i;
    }
  };
  return {*graph_, reduce, assume};
}

#define INSTANTIATE(T)         \
  template class PivotRows<T>; \
  template void swap_within_strips<T>(Queue, const Window<Index>&, const PanelStrips<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
