#include "algorithms/parts/panel.hpp"

#include <algorithm>

#include "algorithms/parts/entrywise.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/blas/her2k.hpp"
#include "codelets/blas/herk.hpp"
#include "codelets/blas/packed.hpp"
#include "codelets/qr/larfb.hpp"

namespace tegula::detail {
namespace {

/// Whether products read copies of their factors, and so never wait for a write to the tiles that those came from.
template <Scalar T>
bool packs_panels(const Graph& graph) {
  return !is_complex<T> && graph.schedule().packs_panels;
}

template <std::floating_point R>
PanelBlock<R> packed_workspace(Graph& graph, Shape panel, int owner) {
  graph.schedule_used().packed = true;
  const Shape shape = cpu::simd::packed_shape<R>(panel);
  return {workspace<R>(shape.rows, shape.cols, owner), {0, panel.rows}, Op::none, true};
}

template <Scalar T>
PanelBlock<T> pack(Queue queue, const Window<T>& x) {
  if constexpr (!is_complex<T>) {
    if (packs_panels<T>(queue.graph())) {
      PanelBlock<T> block = packed_workspace<T>(queue.graph(), x.shape(), x.owner());
      queue.submit(PackPanel<T>{}, x, block.data);
      return block;
    }
  }
  return {x, {0, x.rows}};
}

/// What `op` turns into the rows of a block that is not packed.
template <Scalar T>
Window<T> window_of(const PanelBlock<T>& x) {
  return x.op == Op::none ? x.data.row_range(x.rows.begin, x.rows.size())
                          : x.data.col_range(x.rows.begin, x.rows.size());
}

/// C -= X Y^H within a part, if the factors are packed. Says whether they are.
template <Scalar T>
bool gemm_if_packed([[maybe_unused]] Queue queue, const PanelBlock<T>& x, [[maybe_unused]] const PanelBlock<T>& y,
                    [[maybe_unused]] const Windows<T>& c, [[maybe_unused]] Part part = {}) {
  if constexpr (!is_complex<T>) {
    if (x.packed) queue.submit(GemmPacked<T>{x.rows.begin, y.rows.begin, y.exchanged, part}, x.data, y.data, c);
  }
  return x.packed;
}

/// Whether no rank or GPU is sent the tiles of a panel, and they hold no other panel.
template <Scalar T>
bool stands_alone(const OpView<T>& a, const Step& k) {
  return a.matrix.distribution().grid == Grid{1, 1} && k.graph().schedule().gpus <= 1 &&
         std::ranges::count(a.col_ranges(), Range(k)) == 1;
}

}  // namespace

template <Scalar T>
PanelBlock<T> trsm(Queue queue, TriangularAction action, const Window<T>& a, const Window<T>& b) {
  const bool right = action.side == Side::right;
  const Shape shape = right ? b.shape() : Shape{b.cols, b.rows};
  if constexpr (!is_complex<T>) {
    if (packs_panels<T>(queue.graph())) {
      PanelBlock<T> block = packed_workspace<T>(queue.graph(), shape, b.owner());
      queue.submit(TrsmAndPack<T>{action}, a, b, block.data);
      return block;
    }
  }
  queue.submit(Trsm<T>{action}, a, b);
  return {b, {0, shape.rows}, right ? Op::none : Op::adjoint};
}

template <Scalar T>
void gemm(Queue queue, const PanelBlock<T>& x, const PanelBlock<T>& y, const Window<T>& c, Op op) {
  if (op != Op::none) return gemm(queue, y, x, c);
  if (gemm_if_packed(queue, x, y, {c})) return;
  queue.submit(Gemm<T>{x.op, y.op == Op::none ? Op::adjoint : Op::none, -1, 1, x.precision}, window_of(x), window_of(y),
               c);
}

template <Scalar T>
void gemmt(Queue queue, const PanelBlock<T>& x, const PanelBlock<T>& y, const Window<T>& c) {
  if (!gemm_if_packed(queue, x, y, {c}, triangle(Uplo::lower))) gemm(queue, x, y, c);
}

template <Scalar T>
void herk(Queue queue, const PanelBlock<T>& x, const Window<T>& c, Op op) {
  const Uplo uplo = op == Op::none ? Uplo::lower : Uplo::upper;
  if (!gemm_if_packed(queue, x, x, {c}, triangle(uplo)))
    queue.submit(Herk<T>{uplo, x.op, x.precision}, window_of(x), c);
}

template <Scalar T>
void her2k(Queue queue, const PanelBlock<T>& x, const PanelBlock<T>& y, const Window<T>& c) {
  if (gemm_if_packed(queue, x, y, {c}, triangle(Uplo::lower))) return;
  const auto first_half = [&](const PanelBlock<T>& pair) {
    return window_of(pair).block(0, 0, c.cols, pair.data.cols / 2);
  };
  queue.submit(Her2k<T>{}, first_half(x), first_half(y), c.row_range(0, c.cols));
  if (c.rows > c.cols)
    gemm(queue, {x.data, {x.rows.begin + c.cols, x.rows.end}}, y, c.row_range(c.cols, c.rows - c.cols));
}

template <Scalar T>
Panel<T>::Panel(const Step& k, const OpView<T>& a, Precision precision)
    : queue_(k.panel()), precision_(precision), in_place_(stands_alone(a, k)) {}

template <Scalar T>
void Panel<T>::add(Range rows, const Window<T>& block) {
  blocks_.emplace_back(rows, pack(queue_, block));
}

template <Scalar T>
void Panel<T>::add_exchanged(Range rows, const Window<T>& wv, const Panel& vw) {
  const PanelBlock<T>& same = vw.blocks_.back().second;
  if (!same.packed || wv.cols % (2 * cpu::simd::micro_panel_group()) != 0) return add(rows, wv);
  blocks_.emplace_back(rows, same).second.exchanged = true;
}

template <Scalar T>
void Panel<T>::trsm(Range rows, TriangularAction action, const Window<T>& a, const Window<T>& b) {
  PanelBlock<T>& block = blocks_.emplace_back(rows, detail::trsm(queue_, action, a, b)).second;
  if (block.packed || in_place_) return;
  block.data = workspace<T>(b.rows, b.cols, b.owner());
  copy(queue_, b, block.data);
}

template <Scalar T>
auto Panel<T>::find(Range rows) const -> const Entry* {
  const auto found =
      std::ranges::upper_bound(blocks_, rows.begin, {}, [](const Entry& entry) { return entry.first.end; });
  return found == blocks_.end() || found->first.begin > rows.begin ? nullptr : &*found;
}

template <Scalar T>
PanelBlock<T> Panel<T>::operator()(Range rows) const {
  const Entry* const found = find(rows);
  if (found == nullptr) return {other_, rows, Op::none, packs_panels<T>(queue_.graph())};
  const auto& [all, block] = *found;
  return {block.data,     {rows.begin - all.begin, rows.end - all.begin}, block.op, block.packed, precision_,
          block.exchanged};
}

template <Scalar T>
PanelStrips<T> strips_of(const Step& k, const Tiled<T>& a, tuning::Bundle strip) {
  const Tiled<T> panel = below(a, k.begin, k);
  if (panel.row_ranges().size() == 1 && (packs_panels<T>(k.graph()) || stands_alone<T>({a}, k)))
    return {k.graph(), panel.whole()};
  return {k.panel(), panel, strip};
}

template <Scalar T>
FactoredPanel<T>::FactoredPanel(Queue queue, const PanelStrips<T>& strips, Precision precision) {
  const Index w = strips.strips().front().v.cols;
  top_ = strips.strips().front().v.row_range(0, w);
  // Then no strip has to travel, or draws the solves to its own GPU.
  if (packs_panels<T>(queue.graph()) || queue.graph().schedule().gpus > 1) {
    const Window<T> in_strip = std::exchange(top_, workspace<T>(w, w, top_.owner()));
    copy(queue, in_strip, top_);
  }
  for (Index skip = w; const auto& [ranges, v] : strips.groups()) {
    if (v.rows > skip) {
      groups_.emplace_back(clipped(ranges, {w, INT64_MAX}), pack(queue, v.row_range(skip, v.rows - skip)));
      groups_.back().second.precision = precision;
    }
    skip = 0;
  }
}

// Groups that are not packed share the tile of their strip.
template <Scalar T>
void FactoredPanel<T>::broadcast(Queue queue, const Tiled<T>& c) const {
  const Tile* sent = top_.tile.get();
  detail::broadcast(queue, top_, c.row_range(0, top_.rows));
  for (const auto& [rows, x] : groups_) {
    if (std::exchange(sent, x.data.tile.get()) != x.data.tile.get())
      detail::broadcast(queue, x.data, c.block(rows.front(), {0, c.cols()}));
  }
}

template <Scalar T>
void FactoredPanel<T>::gemm(Queue queue, const PanelBlock<T>& y, const Tiled<T>& c) const {
  detail::broadcast(queue, y.data, c.row_range(top_.rows, c.rows()));
  for (const auto& [rows, x] : groups_) {
    if (!queue.graph().involves(x.data.owner(), y.data.owner(), c.owner(rows.front(), {0, c.cols()}))) continue;
    const Windows<T> blocks = c(rows, {0, c.cols()});
    if (!gemm_if_packed(queue, x, y, blocks))
      queue.submit(RankUpdate<T>{x.precision}, window_of(x), window_of(y), blocks);
  }
}

#define INSTANTIATE(T)                                                                            \
  template class Panel<T>;                                                                        \
  template class FactoredPanel<T>;                                                                \
  template PanelStrips<T> strips_of<T>(const Step&, const Tiled<T>&, tuning::Bundle);             \
  template PanelBlock<T> trsm<T>(Queue, TriangularAction, const Window<T>&, const Window<T>&);    \
  template void gemm<T>(Queue, const PanelBlock<T>&, const PanelBlock<T>&, const Window<T>&, Op); \
  template void gemmt<T>(Queue, const PanelBlock<T>&, const PanelBlock<T>&, const Window<T>&);    \
  template void herk<T>(Queue, const PanelBlock<T>&, const Window<T>&, Op);                       \
  template void her2k<T>(Queue, const PanelBlock<T>&, const PanelBlock<T>&, const Window<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
