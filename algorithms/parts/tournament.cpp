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

Window<Index> number_rows(Graph& graph, int priority, const Ranges& ranges, const Patch& strip) {
  const auto names = workspace<Index>(strip.rows, 1, strip.owner());
  const auto number = [ranges](Block<Index> out) {
    for (Index* next = out.data; const Range range : ranges) {
      std::iota(next, next + range.size(), range.begin);
      next += range.size();
    }
  };
  graph.submit(priority, Produce<Index>{number}, names);
  return names;
}

/// `names` has those of the rows, in pieces.
template <Scalar T>
Winners<T> play(Graph& graph, int priority, const Window<T>& rows, const Windows<Index>& names) {
  const int owner = rows.owner();
  const Index w = rows.cols;
  Winners<T> winners{rows, workspace<Index>(std::min(rows.rows, w), 1, owner), {}};
  if (rows.rows < w) {
    const Window<Index> all = number_rows(graph, priority, {{0, rows.rows}}, rows);
    graph.submit(priority, PickNames{}, all, names, winners.names);
    return winners;
  }

  const auto factors = workspace<T>(rows.rows, w, owner);
  const auto swaps = workspace<Index>(w, 1, owner);
  const auto plan = workspace<Index>(w, plan_columns, owner);
  winners.rows = workspace<T>(w, w, owner);
  winners.factors = factors.row_range(0, w);
  copy(graph, priority, rows, factors);
  graph.submit(priority, Getrf<T>{}, factors, swaps);
  graph.submit(priority, PlanSwaps{plan_swap}, swaps, plan);
  graph.submit(priority, PickRows<T>{}, plan, rows, winners.rows);
  graph.submit(priority, PickNames{}, plan, names, winners.names);
  return winners;
}

}  // namespace

template <Scalar T>
Winners<T> tournament(Graph& graph, int priority, const PanelStrips<T>& panel) {
  std::vector<Winners<T>> nodes;
  std::vector<int> owners;
  for (const auto& [ranges, v] : panel.strips()) {
    nodes.push_back(play(graph, priority, v, {number_rows(graph, priority, ranges, v)}));
    owners.push_back(v.owner());
  }
  for (const auto& pair : reduction_tree(owners, 2)) {
    const Winners<T> first = nodes[pair[0]];
    const Winners<T> second = nodes[pair[1]];
    const auto both = workspace<T>(first.rows.rows + second.rows.rows, first.rows.cols, first.rows.owner());
    copy(graph, priority, first.rows, both.row_range(0, first.rows.rows));
    copy(graph, priority, second.rows, both.row_range(first.rows.rows, second.rows.rows));
    nodes.push_back(play(graph, priority, both, {first.names, second.names}));
  }
  return nodes.back();
}

#define INSTANTIATE(T) template Winners<T> tournament<T>(Graph&, int, const PanelStrips<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
