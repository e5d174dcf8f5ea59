#include "algorithms/two_stage/band_panel.hpp"

#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/qr/block_reflector.hpp"
#include "algorithms/qr/householder.hpp"
#include "codelets/blas/gemm.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

template <Scalar T>
BandPanel<T>::BandPanel(Graph& graph, int priority, Tiling tiling) : graph_(&graph), priority_(priority) {
  auto& rows = tiling.rows.pieces;
  const auto reaching =
      rows.begin() + static_cast<Index>(tiling.rows.find(std::min(tiling.shape.rows, tiling.shape.cols) - 1));
  reaching->range.begin = 0;
  rows.erase(rows.begin(), reaching);
  tiling.cols.pieces = {{{0, tiling.shape.cols}, tiling.cols.pieces.front().place}};
  v_ = allocate<T>(graph, std::move(tiling));
}

template <Scalar T>
Tiled<T> BandPanel<T>::factor() {
  const Tiled<T> whole = v_;
  const Range square{0, std::min(whole.rows(), whole.cols())};
  v_ = whole.col_range(0, square.end);
  BlockReflector<T> reflector(*graph_, priority_, v_);
  const auto [t, triangle] = reflector.factor(*graph_, priority_);
  reflector.write_v(*graph_, priority_, v_);
  t_ = t;

  const Tiled<T> r = allocate_on<T>(*graph_, t.owner(), {square.end, whole.cols()});
  copy(*graph_, priority_, triangle, r(square, square));
  if (const Range rest{square.end, whole.cols()}; rest.size() > 0) {
    reflector.apply(*graph_, priority_, Op::adjoint, t, whole.block(square, rest), Precision::full);
    copy(*graph_, priority_, whole(square, rest), r(square, rest));
  }
  return r;
}

template <Scalar T>
Windows<T> BandPanel<T>::scaled(const Stripes& stripes) const {
  const Broadcast<T> t(*graph_, priority_, t_, stripes.homes());
  return stripes.each<T>([&](const Cut& rows, int home) {
    Window<T> product = workspace<T>(t_.rows, rows.size(), home);
    graph_->submit(priority_, Gemm<T>{Op::adjoint, Op::adjoint, 1, 0}, t.on(home), v(rows), product);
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
  tau_ = diagonal(graph, std::exchange(t_, {}));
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
