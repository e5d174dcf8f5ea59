#include "algorithms/qr/givens.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/norms.hpp"
#include "algorithms/parts/tuning.hpp"
#include "codelets/entrywise/fill.hpp"
#include "codelets/qr/givens.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
Window<T> copy_on(Graph& graph, int priority, const Window<T>& from, int owner, Part part = {}) {
  const auto to = workspace<T>(from.rows, from.cols, owner);
  copy(graph, priority, from, to, {.part = part});
  return to;
}

/// Collective. Waits. For each panel, the blocks of rows that have had a nonzero entry by then. In a QR, those of the
/// diagonal count too, and those above it do not.
template <Scalar T>
std::vector<Ranges> busy_rows(Graph& graph, const Tiled<T>& a, const Ranges& panels, bool in_qr) {
  std::vector<Measurement> sizes;
  for (const Range p : panels)
    sizes.emplace_back(graph, below(a, in_qr ? p.begin : 0, p), Measure::largest_part, Lines::rows);

  std::vector<bool> busy(static_cast<std::size_t>(a.rows()));
  std::vector<Ranges> all;
  for (const Range p : panels) {
    const Index first = in_qr ? p.begin : 0;
    for (auto row = busy.begin() + first; const double size : sizes[all.size()].get()) {
      if (size > 0 || (in_qr && row - busy.begin() < p.end)) *row = true;
      ++row;
    }
    Ranges& blocks = all.emplace_back();
    for (const Range tile : clipped(a.row_ranges(), {first, a.rows()})) {
      for (Index i = tile.begin; i < tile.end; ++i) {
        if (!busy[static_cast<std::size_t>(i)]) continue;
        const bool joins = !blocks.empty() && blocks.back().begin >= tile.begin &&
                           i - blocks.back().end < tuning::givens_panel &&
                           i - blocks.back().begin < tuning::rotated_rows;
        if (!joins) blocks.push_back({i, i});
        blocks.back().end = i + 1;
      }
    }
  }
  return all;
}

}  // namespace

template <Scalar T>
Sweep<T>::Sweep(Graph& graph, int priority, Window<T>& r, const Tiled<T>& panel, const Ranges& rows, bool seed) {
  for (const Range i : rows) {
    const Window<T> block = panel(i, {0, panel.cols()});
    if (r.owner() != block.owner()) r = copy_on(graph, priority, r, block.owner());
    blocks_.emplace_back(i, workspace<T>(block.rows, block.cols, block.owner()));
    graph.submit(priority, Annihilate<T>{seed && i == rows.front()}, r, block, blocks_.back().second);
  }
}

template <Scalar T>
Window<T> Sweep<T>::apply(Graph& graph, int priority, Op op, Window<T> top, const Tiled<T>& c) const {
  for (std::size_t step = 0; step < blocks_.size(); ++step) {
    const auto& [rows, rotations] = blocks_[op == Op::none ? blocks_.size() - 1 - step : step];
    const Window<T> block = c(rows, {0, c.cols()});
    if (top.owner() != block.owner()) top = copy_on(graph, priority + 1, top, block.owner());
    graph.submit(priority + 1, Rotate<T>{op}, rotations, top, block);
  }
  return top;
}

template <Scalar T>
void Sweep<T>::done(Graph& graph) const {
  for (const auto& block : blocks_) graph.done_with(block.second);
}

template <Scalar T>
Givens<T>::Givens(Graph& graph, const Tiled<T>& a) : panels_(cut_panels(diagonal_ranges(a), tuning::givens_panel)) {
  const std::vector<Ranges> rows = busy_rows(graph, a, panels_, true);
  for (std::size_t k = 0; k < panels_.size(); ++k) {
    const Range p = panels_[k];
    Window<T> r = workspace<T>(p.size(), p.size(), a(p, p).owner());
    sweeps_.emplace_back(graph, panel_priority(k), r, below(a, 0, p), rows[k], true);
    copy(graph, panel_priority(k), r, a(p, p));
    for (const Range j : clipped(a.col_ranges(), {p.end, a.cols()}))
      apply(graph, update_priority(k, p, j), Op::adjoint, k, below(a, 0, j));
    sweeps_.back().done(graph);
  }
}

// The panel's own rows are swapped with rows of zeros by its first rotations, and swapped back by their inverses.
template <Scalar T>
void Givens<T>::apply(Graph& graph, int priority, Op op, std::size_t k, const Tiled<T>& c) const {
  const Window<T> own = c(panels_[k], {0, c.cols()});
  const auto top = workspace<T>(own.rows, own.cols, own.owner());
  if (op == Op::none) copy(graph, priority, own, top);
  graph.submit(priority, Fill<T>{0, 0}, op == Op::none ? own : top);
  const Window<T> turned = sweeps_[k].apply(graph, priority, op, top, c);
  if (op != Op::none) copy(graph, priority + 1, turned, own);
}

template <Scalar T>
void Givens<T>::apply(Graph& graph, Op op, const Tiled<T>& c) const {
  for (std::size_t step = 0; step < panels_.size(); ++step) {
    const std::size_t k = op == Op::none ? panels_.size() - 1 - step : step;
    for (const Range j : c.col_ranges()) apply(graph, update_priority(step), op, k, below(c, 0, j));
    sweeps_[k].done(graph);
  }
}

template <Scalar T>
Reduced<T> fold_rows(Graph& graph, const Reduced<T>& old, const Tiled<T>& a, const Tiled<T>& b) {
  const Reduced<T> now{allocate<T>(graph, old.r.tiling()), allocate<T>(graph, old.c.tiling())};
  const Ranges panels = cut_panels(diagonal_ranges(old.r), tuning::givens_panel);
  const std::vector<Ranges> rows = busy_rows(graph, a, panels, false);
  for (std::size_t k = 0; k < panels.size(); ++k) {
    const Range p = panels[k];
    Window<T> r = copy_on(graph, panel_priority(k), old.r(p, p), old.r(p, p).owner(), {Part::Kind::upper});
    const Sweep<T> sweep(graph, panel_priority(k), r, below(a, 0, p), rows[k], false);
    copy(graph, panel_priority(k), r, now.r(p, p));

    const auto update = [&](const Tiled<T>& from, const Tiled<T>& fresh, const Tiled<T>& to, Range j) {
      const int priority = update_priority(k, p, j);
      const Window<T> top = copy_on(graph, priority, from(p, j), from(p, j).owner());
      copy(graph, priority + 1, sweep.apply(graph, priority, Op::adjoint, top, below(fresh, 0, j)), to(p, j));
    };
    for (const Range j : clipped(old.r.col_ranges(), {p.end, a.cols()})) update(old.r, a, now.r, j);
    for (const Range j : old.c.col_ranges()) update(old.c, b, now.c, j);
  }
  return now;
}

#define INSTANTIATE(T)      \
  template class Sweep<T>;  \
  template class Givens<T>; \
  template Reduced<T> fold_rows<T>(Graph&, const Reduced<T>&, const Tiled<T>&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
