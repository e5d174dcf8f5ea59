#include "algorithms/two_stage/band_panel.hpp"

#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/replicated.hpp"
#include "algorithms/qr/block_reflector.hpp"
#include "algorithms/qr/householder.hpp"
#include "codelets/blas/gemm.hpp"

namespace tegula::detail {

template <Scalar T>
BandPanel<T>::BandPanel(Queue queue, Tiling tiling) : queue_(queue) {
  auto& rows = tiling.rows.pieces;
  const auto reaching =
      rows.begin() + static_cast<Index>(tiling.rows.find(std::min(tiling.shape.rows, tiling.shape.cols) - 1));
  reaching->range.begin = 0;
  rows.erase(rows.begin(), reaching);
  tiling.cols.pieces = {{{0, tiling.shape.cols}, tiling.cols.pieces.front().place}};
  v_ = allocate<T>(queue.graph(), std::move(tiling));
}

template <Scalar T>
Tiled<T> BandPanel<T>::factor() {
  const Tiled<T> whole = v_;
  const Range square{0, std::min(whole.rows(), whole.cols())};
  v_ = whole.col_range(0, square.end);
  BlockReflector<T> reflector(queue_, v_);
  const auto [t, triangle] = reflector.factor(queue_);
  reflector.write_v(queue_, v_);
  t_ = t;

  const Tiled<T> r = allocate_on<T>(queue_.graph(), t.owner(), {square.end, whole.cols()});
  copy(queue_, triangle, r(square, square));
  if (const Range rest{square.end, whole.cols()}; rest.size() > 0) {
    reflector.apply(queue_, Op::adjoint, t, whole.block(square, rest), Precision::full);
    copy(queue_, whole(square, rest), r(square, rest));
  }
  return r;
}

template <Scalar T>
Windows<T> BandPanel<T>::scaled(const Stripes& stripes) const {
  const Replicated<T> t(queue_, t_, stripes.roots());
  return stripes.each<T>([&](const Cut& rows, int root) {
    Window<T> product = workspace<T>(t_.rows, rows.size(), root);
    queue_.submit(Gemm<T>{Op::adjoint, Op::adjoint, 1, 0}, t.on(root), v(rows), product);
    return product;
  });
}

template <Scalar T>
void BandReflectors<T>::keep(Graph& graph, const BandPanel<T>& panel) {
  const Index first = std::exchange(columns_, columns_ + panel.t().cols);
  copy(graph, panel.entries(), below(packed_, first, {first, columns_}));
  t_.push_back(panel.t());
}

template <Scalar T>
void BandReflectors<T>::close(Graph& graph) {
  tau_ = diagonal(graph, std::exchange(t_, {})).get();
}

// The panels of a QR are wider than the band, and so faster.
template <Scalar T>
void BandReflectors<T>::apply(Graph& graph, const Tiled<T>& c) const {
  if (columns_ == 0) return;
  Householder<T>(graph, packed_.col_range(0, columns_), tau_)
      .apply(graph, Op::none, c.row_range(c.rows() - packed_.rows(), c.rows()));
}

#define INSTANTIATE(T)         \
  template class BandPanel<T>; \
  template class BandReflectors<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
