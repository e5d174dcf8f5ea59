#include "algorithms/parts/tournament.hpp"

#include <numeric>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/reduction_tree.hpp"
#include "codelets/elimination/getrf.hpp"
#include "codelets/entrywise/host.hpp"
#include "codelets/permutation/exchange_rows.hpp"
#include "codelets/permutation/pivots.hpp"

namespace tegula::detail {
namespace {

Window<Index> number_rows(Queue queue, const Ranges& ranges, const Patch& strip) {
  const auto names = workspace<Index>(strip.rows, 1, strip.owner());
  const auto number = [ranges](Block<Index> out) {
    for (Index* next = out.data; const Range range : ranges) {
      std::iota(next, next + range.size(), range.begin);
      next += range.size();
    }
  };
  queue.submit(Produce<Index>{number}, names);
  return names;
}

/// `names` has those of the rows, in pieces.
template <Scalar T>
Winners<T> play(Queue queue, const Window<T>& rows, const Windows<Index>& names) {
  const int owner = rows.owner();
  const Index w = rows.cols;
  Winners<T> winners{rows, workspace<Index>(std::min(rows.rows, w), 1, owner), {}};
  if (rows.rows < w) {
    const Window<Index> all = number_rows(queue, {{0, rows.rows}}, rows);
    queue.submit(PickNames{}, all, names, winners.names);
    return winners;
  }

  const auto factors = workspace<T>(rows.rows, w, owner);
  const auto swaps = workspace<Index>(w, 1, owner);
  const auto plan = workspace<Index>(w, plan_columns, owner);
  winners.rows = workspace<T>(w, w, owner);
  winners.factors = factors.row_range(0, w);
  copy(queue, rows, factors);
  queue.submit(Getrf<T>{}, factors, swaps);
  queue.submit(PlanSwaps{plan_swap}, swaps, plan);
  queue.submit(PickRows<T>{}, plan, rows, winners.rows);
  queue.submit(PickNames{}, plan, names, winners.names);
  return winners;
}

}  // namespace

template <Scalar T>
Winners<T> tournament(Queue queue, const PanelStrips<T>& panel) {
  std::vector<Winners<T>> nodes;
  std::vector<int> owners;
  for (const auto& [ranges, v] : panel.strips()) {
    nodes.push_back(play(queue, v, {number_rows(queue, ranges, v)}));
    owners.push_back(v.owner());
  }
  for (const auto& pair : reduction_tree(owners, 2)) {
    const Winners<T> first = nodes[pair[0]];
    const Winners<T> second = nodes[pair[1]];
    const auto both = workspace<T>(first.rows.rows + second.rows.rows, first.rows.cols, first.rows.owner());
    copy(queue, first.rows, both.row_range(0, first.rows.rows));
    copy(queue, second.rows, both.row_range(first.rows.rows, second.rows.rows));
    nodes.push_back(play(queue, both, {first.names, second.names}));
  }
  return nodes.back();
}

#define INSTANTIATE(T) template Winners<T> tournament<T>(Queue, const PanelStrips<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
