#include "algorithms/lu/lu.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/partial_sums.hpp"
#include "algorithms/parts/permute.hpp"
#include "algorithms/parts/slivers.hpp"
#include "algorithms/parts/tournament.hpp"
#include "codelets/blas/triangular.hpp"
#include "codelets/elimination/getrf.hpp"
#include "codelets/entrywise/fill.hpp"
#include "codelets/entrywise/host.hpp"
#include "codelets/permutation/exchange_rows.hpp"
#include "codelets/permutation/pivots.hpp"
#include "runtime/digest.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {
namespace {

/// Applies a plan to the blocks `blocks_of(group)` on the rank `owner_of(group)`, which have a panel's rows, and
/// returns the pivot rows. It is for the caller to put them on top.
template <Scalar T>
Window<T> exchange(Graph& graph, int priority, const Window<Index>& plan, const PanelStrips<T>& panel,
                   const auto& blocks_of, const auto& owner_of) {
  const bool shared = panel.strips().size() > 1;
  Window<T> top = blocks_of(panel.groups().front()).front().row_range(0, plan.rows);
  if (shared) {
    const Window<T> whole = std::exchange(top, workspace<T>(top.rows, top.cols, top.owner()));
    copy(graph, priority, whole, top);
  }

  Windows<T> picked;
  for (const auto& group : panel.groups()) {
    const int owner = owner_of(group);
    if (picked.empty() || picked.back().owner() != owner) {
      picked.push_back(workspace<T>(top.rows, top.cols, owner));
      if (shared && graph.concerns(owner)) graph.submit(priority, Fill<T>{0, 0}, picked.back());
    }
    if (!graph.concerns(plan.owner(), top.owner(), owner)) continue;
    ExchangeRows<T> task;
    for (const Range i : group.ranges) task.firsts.push_back(i.begin);
    graph.submit(priority, std::move(task), plan, top, blocks_of(group), picked.back());
  }
  return sum(graph, priority + 1, std::move(picked));
}

/// Factors the copy of a panel, and returns the plan of its swaps.
template <Scalar T>
Window<Index> factor_panel(Graph& graph, int priority, const PanelStrips<T>& panel, bool allow_singular) {
  const Window<T> first = panel.strips().front().v;
  const Index w = first.cols;
  const auto plan = workspace<Index>(w, plan_columns, first.owner());
  if (!panel.is_here()) return plan;
  if (panel.strips().size() == 1) {
    const auto swaps = workspace<Index>(w, 1, first.owner());
    graph.submit(priority, Getrf<T>{}, first, swaps);
    graph.submit(priority, PlanSwaps{plan_swap}, swaps, plan);
    return plan;
  }

  const Winners<T> winners = tournament(graph, priority, panel);
  graph.submit(priority, PlanSwaps{plan_source}, winners.names, plan);
  const auto tiles = [](const auto& group) {
    Windows<T> blocks;
    PanelStrips<T>::for_each_tile(group, [&](Range /*i*/, const Window<T>& v) { blocks.push_back(v); });
    return blocks;
  };
  exchange(graph, priority, plan, panel, tiles, [](const auto& group) { return group.v.owner(); });
  copy(graph, priority, winners.factors, first.row_range(0, w));
  if (allow_singular) graph.submit(priority, RaiseZeroPivots<T>{}, winners.factors);
  for (Index top = w; const auto& [ranges, v] : panel.strips()) {
    graph.submit(priority, Trsm<T>{{Side::right, Uplo::upper, Op::none}}, winners.factors,
                 v.row_range(top, v.rows - top));
    top = 0;
  }
  return plan;
}

constexpr TriangularAction unit_lower{Side::left, Uplo::lower, Op::none, Diagonal::unit};

/// Given the pivot rows of a column of tiles, turns them into U, and updates the rest of the column.
template <Scalar T>
using Update = std::function<void(int priority, const Window<T>& u, const Tiled<T>& c)>;

/// Only the slivers and the top block of L travel.
template <std::floating_point R>
Update<R> sliced_update(Graph& graph, int urgency, const PanelStrips<R>& l) {
  const Window<R> first = l.strips().front().v;
  const Index w = first.cols;
  const auto top = workspace<R>(w, w, first.owner());
  copy(graph, urgency, first.row_range(0, w), top);
  std::vector<std::pair<Ranges, Window<R>>> groups;
  for (Index skip = w; const auto& [ranges, v] : l.groups()) {
    if (v.rows > skip) {
      groups.emplace_back(clipped(ranges, {w, INT64_MAX}), slivers_for<R>({v.rows - skip, w}, v.owner()));
      graph.submit(urgency, PackPanel<R>{}, v.row_range(skip, v.rows - skip), groups.back().second);
    }
    skip = 0;
  }
  return [&graph, top, groups](int priority, const Window<R>& u, const Tiled<R>& c) {
    const Window<R> y = slivers_for<R>({u.cols, u.rows}, u.owner());
    graph.submit(priority, TrsmAndPack<R>{unit_lower}, top, u, y);
    for (const auto& [rows, x] : groups) {
      if (graph.concerns(x.owner(), y.owner(), c.owner(rows.front(), {0, c.cols()})))
        graph.submit(priority, GemmPacked<R>{0, 0}, x, y, c(rows, {0, c.cols()}));
    }
  };
}

template <Scalar T>
Update<T> update_by(Graph& graph, [[maybe_unused]] int urgency, const PanelStrips<T>& l, [[maybe_unused]] bool sliced,
                    Precision precision) {
  if constexpr (!is_complex<T>) {
    if (sliced) return sliced_update(graph, urgency, l);
  }
  return [&graph, &l, precision](int priority, const Window<T>& u, const Tiled<T>& c) {
    graph.submit(priority, Trsm<T>{unit_lower}, l.strips().front().v.row_range(0, u.rows), u);
    l.subtract(graph, priority, u, c, precision, u.rows);
  };
}

}  // namespace

template <Scalar T>
std::vector<Index> factor_lu(Graph& graph, const Tiled<T>& a, const LuPlan& how) {
  const auto swaps = std::make_shared<std::vector<Index>>(static_cast<std::size_t>(std::min(a.rows(), a.cols())));
  const Ranges panels = cut_panels(diagonal_ranges(a), tuning::lu_panel(*graph.context(), a.shape(), a.distribution()));
  const bool sliced = !is_complex<T> && prefers_slivers(graph);
  const bool partial = how.shows_pivots || graph.context()->totals().gpus > 0;
  a.drop_copies(graph);

  for (std::size_t k = 0; const Range p : panels) {
    const Tiled<T> panel = below(a, p.begin, p);
    const bool in_place = panel.row_ranges().size() == 1 && (sliced || stands_alone(a, a.col_ranges(), p));
    const PanelStrips<T> l = in_place ? PanelStrips<T>(graph, a({p.begin, a.rows()}, p))
                                      : PanelStrips<T>(graph, panel_priority(k), panel,
                                                       tuning::lu_strip(panel.rows(), a.distribution(), partial));
    const Window<Index> plan = factor_panel(graph, panel_priority(k), l, how.allow_singular);
    const Update<T> update = update_by(graph, panel_priority(k), l, sliced && p.end < a.cols(), how.precision);
    if (!in_place) l.write_back(graph, panel_priority(k), panel);

    for (const Range j : clipped(a.col_ranges(), {p.end, a.cols()})) {
      const int priority = update_priority(k, p, j);
      const Tiled<T> c = below(a, p.begin, j);
      if (!l.concerns(c)) continue;
      if (sliced && a.distribution().grid.rows == 1) {
        graph.submit(priority, SwapRows<T>{}, plan, c(c.row_ranges(), {0, c.cols()}));
        update(priority + 1, a(p, j), c);
        continue;
      }
      const Window<T> u = exchange(
          graph, priority, plan, l, [&](const auto& group) { return c(group.ranges, {0, c.cols()}); },
          [&](const auto& group) { return c.owner(group.ranges.front(), {0, c.cols()}); });
      update(priority + 1, u, c);
      copy(graph, priority + 1, u, a(p, j));
    }
    const auto note = [swaps, p](Block<const Index> steps) {
      for (Index r = 0; r < steps.rows; ++r)
        (*swaps)[static_cast<std::size_t>(p.begin + r)] = p.begin + steps(r, plan_swap);
    };
    graph.submit(update_priority(k++), Visit<Index>{note}, plan);
  }
  graph.wait();
  graph.ranks().sum(*swaps);
  for (Index i = 0; i < std::ssize(*swaps) && graph.is_dry_run(); ++i)
    (*swaps)[static_cast<std::size_t>(i)] = i + (Digest().add(i).value() % (a.rows() - i));

  // Now that they are known, all the later swaps reach each panel of L in one pass.
  for (const Range p : panels) {
    if (a.holds_cols(p)) permute(graph, Lines::rows, from_swaps(a.rows(), *swaps, p.end), below(a, p.end, p));
  }
  return *swaps;
}

#define INSTANTIATE(T) template std::vector<Index> factor_lu<T>(Graph&, const Tiled<T>&, const LuPlan&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
