#include "algorithms/two_stage/deferred_update.hpp"

#include "algorithms/two_stage/tuning.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/split_columns.hpp"

namespace tegula::detail {
namespace {

Index extent_of(const Stripes& stripes) { return stripes.cuts().back().end; }

template <Scalar T>
Panel<T> panel_of(Queue queue, const Stripes& stripes, const auto& window) {
  Panel<T> panel(queue.continuation());
  for (const Cut& i : stripes) panel.add(i, window(i));
  return panel;
}

}  // namespace

template <Scalar T>
DeferredUpdate<T>::DeferredUpdate(const Graph& graph, Index width)
    : most_steps_(tuning::deferred_steps(graph.schedule(), graph.ranks().size())), width_(width) {}

template <Scalar T>
Window<T> DeferredUpdate<T>::held(const Window<T>& factor, Index count, Range rows) const {
  return factor.block(factor.rows - count + rows.begin, columns_.begin, rows.size(), columns_.size());
}

template <Scalar T>
void DeferredUpdate<T>::apply(Queue queue, const Tiled<T>& a, Range rows, Range cols, const Tiled<T>& copy,
                              Op op) const {
  if (steps_ == 0) return;
  Window<T> x = held(x_, a.rows(), rows);
  Window<T> y = held(y_, a.cols(), cols);
  if (op != Op::none) std::swap(x, y);
  for (const auto [i, j] : tiles_to_write(queue.graph(), copy))
    queue.submit(Gemm<T>{Op::none, Op::adjoint, -1, 1}, x.row_range(i.begin, i.size()), y.row_range(j.begin, j.size()),
                 copy(i, j));
}

template <Scalar T>
void DeferredUpdate<T>::correct(Queue queue, Op op, const Stripes& rows, const Windows<T>& u, const Stripes& cols,
                                const Windows<T>& product) const {
  if (steps_ == 0) return;
  const auto& [x, y] = op == Op::none ? std::tie(x_, y_) : std::tie(y_, x_);
  const Window<T> ux = workspace<T>(u.front().rows, columns_.size(), x.owner());
  for (const Cut& i : rows)
    queue.submit(Gemm<T>{Op::none, Op::none, 1, T(i.number == 0 ? 0 : 1)}, u[i.number], held(x, extent_of(rows), i),
                 ux);
  for (const Cut& j : cols)
    queue.submit(Gemm<T>{Op::none, Op::adjoint, -1, 1}, ux, held(y, extent_of(cols), j), product[j.number]);
}

template <Scalar T>
void DeferredUpdate<T>::hold(Queue queue, const Stripes& stripes, const Windows<T>& step, const Window<T>& factor,
                             Range grown) const {
  for (const Cut& i : stripes) {
    const Window<T> rows = factor.row_range(factor.rows - extent_of(stripes) + i.begin, i.size());
    queue.submit(SplitColumns<T>{}, step[i.number], rows.col_range(grown.begin, columns_.begin - grown.begin),
                 rows.col_range(columns_.end, grown.end - columns_.end));
  }
}

template <Scalar T>
auto DeferredUpdate<T>::add(Queue queue, const Stripes& rows, const Windows<T>& x, const Stripes& cols,
                            const Windows<T>& y) -> std::optional<std::pair<Panel<T>, Panel<T>>> {
  if (most_steps_ == 1) {
    return {{panel_of<T>(queue, rows, [&](const Cut& i) { return x[i.number]; }),
             panel_of<T>(queue, cols, [&](const Cut& j) { return y[j.number]; })}};
  }
  if (const Index middle = most_steps_ * width_; steps_++ == 0) {
    x_ = workspace<T>(extent_of(rows), 2 * middle, x.front().owner());
    y_ = workspace<T>(extent_of(cols), 2 * middle, y.front().owner());
    columns_ = {middle, middle};
  }
  const Index rank = x.front().cols;
  const Range grown{columns_.begin - (rank / 2), columns_.end + rank - (rank / 2)};
  hold(queue, rows, x, x_, grown);
  hold(queue, cols, y, y_, grown);
  columns_ = grown;
  if (steps_ < most_steps_) return std::nullopt;
  steps_ = 0;
  return {{panel_of<T>(queue, rows, [&](const Cut& i) { return held(x_, extent_of(rows), i); }),
           panel_of<T>(queue, cols, [&](const Cut& j) { return held(y_, extent_of(cols), j); })}};
}

template <Scalar T>
auto DeferredUpdate<T>::add_hermitian(Queue queue, const Stripes& stripes, const Windows<T>& vwv)
    -> std::optional<std::pair<Panel<T>, Panel<T>>> {
  const auto pair_from = [&](Index third) {
    return stripes.each<T>([&](const Cut& i, int /*root*/) {
      const Index w = vwv[i.number].cols / 3;
      return vwv[i.number].col_range(third * w, 2 * w);
    });
  };
  const Windows<T> vw = pair_from(0);
  const Windows<T> wv = pair_from(1);
  if (most_steps_ > 1) return add(queue, stripes, vw, stripes, wv);
  std::pair panels(Panel<T>(queue.continuation()), Panel<T>(queue.continuation()));
  for (const Cut& i : stripes) {
    panels.first.add(i, vw[i.number]);
    panels.second.add_exchanged(i, wv[i.number], panels.first);
  }
  return panels;
}

#define INSTANTIATE(T) template class DeferredUpdate<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
