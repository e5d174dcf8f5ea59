// Blocks that many ranks read. Their owners would take too long to send them to all, so they go along trees.
#pragma once

#include <iterator>
#include <utility>

#include "tiles/loops/queue.hpp"
#include "tiles/op_view.hpp"

namespace tegula::detail {

/// Whether a tile can have more readers than its owner serves itself.
inline bool needs_trees(const Graph& graph) {
  return std::cmp_greater(graph.ranks().size(), BroadcastTree::narrowest + 1);
}

/// Sends a window to the ranks that own any of some rectangles, first to those at their corners. Those ranks and the
/// window's must all call it.
template <class... T>
void broadcast(Queue queue, const Patch& window, const Tiled<T>&... readers) {
  const Graph& graph = queue.graph();
  if (!needs_trees(graph) || !(graph.involves(window.owner()) || ... || readers.holds_any())) return;
  std::vector<int> ranks;
  ((readers.empty() ? void() : void(std::ranges::copy(readers.owners(), std::back_inserter(ranks)))), ...);
  queue.broadcast(window, ranks);
}

// The readers of the blocks of a panel, as functions from a block's rows to a rectangle of op(C).

template <class T>
auto rows_of(const OpView<T>& c) {
  return [c](Range i) { return c.stored(i, {0, c.adjoint().rows()}); };
}

/// Within the lower triangle that begins at column `first`.
template <class T>
auto lower_rows_of(const OpView<T>& c, Index first = 0) {
  return [c, first](Range i) { return c.stored(i, {first, i.end}); };
}

template <class T>
auto lower_columns_of(const OpView<T>& c) {
  return [c](Range j) { return c.stored({j.begin, c.rows()}, j); };
}

/// For all ranks. Broadcasts each tile of op(A) that has some of the given rows and columns.
template <class T>
void broadcast_tiles(Queue queue, const OpView<T>& a, Range rows, Range cols, const auto& readers) {
  if (!needs_trees(queue.graph())) return;
  for (const Range i : clipped(a.row_ranges(), rows)) {
    if (const auto c = readers(i); a.has(i, cols) && (queue.graph().involves(a.owner(i, cols)) || c.holds_any()))
      broadcast(queue, a(i, cols), c);
  }
}

}  // namespace tegula::detail
