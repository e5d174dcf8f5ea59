#include "algorithms/lu/lu.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/panel.hpp"
#include "algorithms/parts/permute.hpp"
#include "algorithms/parts/row_swaps.hpp"
#include "algorithms/parts/tournament.hpp"
#include "codelets/elimination/getrf.hpp"
#include "codelets/permutation/pivots.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
void pivot_partially(Queue queue, const Window<T>& panel, const Window<Index>& plan) {
  const auto swaps = workspace<Index>(panel.cols, 1, panel.owner());
  queue.submit(Getrf<T>{}, panel, swaps);
  queue.submit(PlanSwaps{plan_swap}, swaps, plan);
}

/// One strip gets partial pivoting, and several a tournament unless they are gathered. Writes the plan of the swaps.
template <Scalar T>
void factor_lu_panel(Queue queue, const PanelStrips<T>& panel, const Window<Index>& plan, bool gathers) {
  const Window<T> first = panel.strips().front().v;
  const Index w = first.cols;
  if (panel.strips().size() == 1) return pivot_partially(queue, first, plan);
  if (gathers) return panel.gathered(queue, [&](const Window<T>& whole) { pivot_partially(queue, whole, plan); });

  const Winners<T> winners = tournament(queue, panel);
  queue.submit(PlanSwaps{plan_source}, winners.names, plan);
  panel.share(queue, plan);
  panel.share(queue, winners.factors);
  swap_within_strips(queue, plan, panel);
  copy(queue, winners.factors, first.row_range(0, w));
  for (Index top = w; const auto& [ranges, v] : panel.strips()) {
    queue.submit(TrsmPastZeroPivots<T>{}, winners.factors, v.row_range(top, v.rows - top));
    top = 0;
  }
}

template <Scalar T>
Ranges lu_panels(const Graph& graph, const Tiled<T>& a) {
  return panels_of(a, tuning::lu_panel(graph.schedule(), a.shape(), a.distribution()));
}

}  // namespace

template <Scalar T>
Future<std::vector<Index>> factor_lu(Graph& graph, const Tiled<T>& a, const LuSettings& how) {
  constexpr TriangularAction unit_lower{Side::left, Uplo::lower, Op::none, Diagonal::unit};
  const auto [m, n] = a.shape();
  const bool partial = how.shows_pivots || !graph.schedule().tournament_within_rank;
  SwapList swaps(graph, std::min(m, n), m);
  for (const Step k : factorization_steps(graph, lu_panels(graph, a))) {
    const PanelStrips<T> panel = strips_of(k, a, tuning::lu_strip(m - k.begin, a.distribution(), partial));
    const auto plan = workspace<Index>(k.size(), plan_columns, a.owner(k, k));
    panel.on_its_ranks([&] { factor_lu_panel(k.panel(), panel, plan, how.gathers_panels); });
    panel.write_back(k.panel(), below(a, k.begin, k));
    swaps.add(k.trailing(), k.begin, plan.col_range(plan_swap, 1));
    if (k.end == n) break;

    const FactoredPanel<T> l(k.panel(), panel, how.precision);
    const Ranges columns = panel.columns_to_update(graph, a.row_range(k.begin, m), k.end);
    broadcast(k.panel(), plan, below(a, k.begin, {k.end, n}));
    l.broadcast(k.panel(), below(a, k.begin, {k.end, n}));
    for (const Range j : columns) {
      const Tiled<T> c = below(a, k.begin, j);
      const PivotRows<T> u(k.update(j), plan, panel, c);
      const Queue then = k.update(j).continuation();
      l.gemm(then, trsm(then, unit_lower, l.top(), u.rows()), c);
      u.write_back(then);
    }
  }
  return swaps.result();
}

template <Scalar T>
void apply_later_swaps(Graph& graph, const Tiled<T>& a, const std::vector<Index>& swaps) {
  for (const Range k : columns_to_write(graph, a, lu_panels(graph, a)))
    permute(graph, Axis::rows, from_swaps(a.rows(), swaps, k.end), below(a, k.end, k));
}

#define INSTANTIATE(T)                                                                          \
  template Future<std::vector<Index>> factor_lu<T>(Graph&, const Tiled<T>&, const LuSettings&); \
  template void apply_later_swaps<T>(Graph&, const Tiled<T>&, const std::vector<Index>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
