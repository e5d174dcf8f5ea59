#include "algorithms/qr/givens.hpp"

#include <deque>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/norms.hpp"
#include "algorithms/parts/tuning.hpp"
#include "codelets/entrywise/fill.hpp"
#include "codelets/qr/givens.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
Window<T> copy_on(Queue queue, const Window<T>& from, int owner, Part part = {}) {
  const auto to = workspace<T>(from.rows, from.cols, owner);
  copy(queue, from, to, {.part = part});
  return to;
}

/// Collective. Waits. For each panel, the blocks of rows that have had a nonzero entry by then. In a QR, those of the
/// diagonal count too, and those above it do not.
template <Scalar T>
std::vector<Ranges> busy_rows(Graph& graph, const Tiled<T>& a, const Ranges& panels, bool in_qr) {
  // Every rank gets a number for each row of a panel, so only some panels share a wait.
  constexpr std::size_t panels_per_wait = 32;
  std::deque<Future<Norms>> pending;
  const auto largest_in = [&](const Cut& p) {
    if (pending.empty()) {
      for (const Range next : std::span(panels).subspan(p.number, std::min(panels_per_wait, panels.size() - p.number)))
        pending.push_back(norms(graph, below(a, in_qr ? next.begin : 0, next), NormKind::largest_part, Axis::rows));
    }
    Norms largest = std::move(pending.front()).get();
    pending.pop_front();
    return largest;
  };

  std::vector<bool> busy(static_cast<std::size_t>(a.rows()));
  std::vector<Ranges> all;
  for (const Cut& p : numbered(panels)) {
    const Index first = in_qr ? p.begin : 0;
    for (auto row = busy.begin() + first; const double size : largest_in(p)) {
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
Sweep<T>::Sweep(Queue queue, Window<T>& r, const Tiled<T>& panel, const Ranges& rows, bool seed) {
  for (const Range i : rows) {
    const Window<T> block = panel(i, {0, panel.cols()});
    if (r.owner() != block.owner()) r = copy_on(queue, r, block.owner());
    blocks_.emplace_back(i, workspace<T>(block.rows, block.cols, block.owner()));
    queue.submit(Annihilate<T>{seed && i == rows.front()}, r, block, blocks_.back().second);
  }
}

template <Scalar T>
Window<T> Sweep<T>::apply(Queue queue, Op op, Window<T> top, const Tiled<T>& c) const {
  for (std::size_t step = 0; step < blocks_.size(); ++step) {
    const auto& [rows, rotations] = blocks_[op == Op::none ? blocks_.size() - 1 - step : step];
    const Window<T> block = c(rows, {0, c.cols()});
    if (top.owner() != block.owner()) top = copy_on(queue.continuation(), top, block.owner());
    queue.continuation().submit(Rotate<T>{op}, rotations, top, block);
  }
  return top;
}

template <Scalar T>
Givens<T>::Givens(Graph& graph, const Tiled<T>& a) : panels_(panels_of(a, tuning::givens_panel)) {
  const std::vector<Ranges> rows = busy_rows(graph, a, panels_, true);
  for (const Step k : factorization_steps(graph, panels_)) {
    Window<T> r = workspace<T>(k.size(), k.size(), a.owner(k, k));
    sweeps_.emplace_back(k.panel(), r, below(a, 0, k), rows[k.number], true);
    copy(k.panel(), r, a(k, k));
    for (const Range j : k.right(a)) apply(k.update(j), Op::adjoint, k.number, below(a, 0, j));
  }
}

// The panel's own rows are swapped with rows of zeros by its first rotations, and swapped back by their inverses.
template <Scalar T>
void Givens<T>::apply(Queue queue, Op op, std::size_t k, const Tiled<T>& c) const {
  const Window<T> own = c(panels_[k], {0, c.cols()});
  const auto top = workspace<T>(own.rows, own.cols, own.owner());
  if (op == Op::none) copy(queue, own, top);
  queue.submit(Fill<T>{0, 0}, op == Op::none ? own : top);
  const Window<T> turned = sweeps_[k].apply(queue, op, top, c);
  if (op != Op::none) copy(queue.continuation(), turned, own);
}

template <Scalar T>
void Givens<T>::apply(Graph& graph, Op op, const Tiled<T>& c) const {
  const bool backwards = op == Op::none;
  for (const Step k : backwards ? steps_backwards(graph, panels_) : steps(graph, panels_)) {
    for (const Range j : c.col_ranges())
      apply(k.trailing(), op, backwards ? panels_.size() - 1 - k.number : k.number, below(c, 0, j));
  }
}

template <Scalar T>
Reduced<T> fold_rows(Graph& graph, const Reduced<T>& old, const Tiled<T>& a, const Tiled<T>& b) {
  const Reduced<T> now{allocate<T>(graph, old.r.tiling()), allocate<T>(graph, old.c.tiling())};
  const Ranges panels = panels_of(old.r, tuning::givens_panel);
  const std::vector<Ranges> rows = busy_rows(graph, a, panels, false);
  for (const Step k : factorization_steps(graph, panels)) {
    Window<T> r = copy_on(k.panel(), old.r(k, k), old.r.owner(k, k), {Part::Kind::upper});
    const Sweep<T> sweep(k.panel(), r, below(a, 0, k), rows[k.number], false);
    copy(k.panel(), r, now.r(k, k));

    const auto update = [&](const Tiled<T>& from, const Tiled<T>& fresh, const Tiled<T>& to, Range j) {
      const Queue queue = k.update(j);
      const Window<T> top = copy_on(queue, from(k, j), from.owner(k, j));
      copy(queue.continuation(), sweep.apply(queue, Op::adjoint, top, below(fresh, 0, j)), to(k, j));
    };
    for (const Range j : k.right(old.r)) update(old.r, a, now.r, j);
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
