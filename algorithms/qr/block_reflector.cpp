#include "algorithms/qr/block_reflector.hpp"

#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/partial_sums.hpp"
#include "algorithms/qr/tsqr.hpp"
#include "codelets/blas/triangular.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/entrywise/fill.hpp"
#include "codelets/qr/factor_panel.hpp"
#include "codelets/qr/larfb.hpp"
#include "codelets/qr/reconstruct.hpp"

namespace tegula::detail {

template <Scalar T>
std::pair<Window<T>, Window<T>> BlockReflector<T>::factor(Queue queue) {
  const Window<T> first = v_.strips().front().v;
  const Window<T> t = workspace<T>(first.cols, first.cols, first.owner());
  const Window<T> r = workspace<T>(first.cols, first.cols, first.owner());
  if (v_.strips().size() == 1) {
    queue.submit(FactorPanel<T>{}, first, t, r);
  } else {
    v_.on_its_ranks([&] { factor_by_tree(queue, t, r); });
  }
  return {t, r};
}

// Several strips are factored by TSQR, and V is then recovered from its Q (Ballard, Demmel, Grigori, Jacquelin, Nguyen
// and Solomonik, 2014): with S the signs of the reflections, Q - S = V U is an LU factorization, and a stable one.
template <Scalar T>
void BlockReflector<T>::factor_by_tree(Queue queue, const Window<T>& t, const Window<T>& r) {
  const Index w = t.cols;
  const Tsqr<T> tree(queue, v_.renew());
  const Windows<T> v = strips();
  for (T diagonal = 1; const Window<T>& strip : v) queue.submit(Fill<T>{std::exchange(diagonal, T{0}), 0}, strip);
  copy(queue, tree.r(), r, {.part = {Part::Kind::upper}});
  tree.apply(queue, Op::none, v);

  const Window<T> u = workspace<T>(w, w, t.owner());
  queue.submit(Reconstruct<T>{}, v.front().row_range(0, w), r, t, u);
  v_.share(queue, u);
  for (Index top = w; const Window<T>& strip : v) {
    queue.submit(Trsm<T>{{Side::right, Uplo::upper, Op::none}}, u, strip.row_range(top, strip.rows - top));
    top = 0;
  }
}

template <Scalar T>
void BlockReflector<T>::write_back(Queue queue, const Window<T>& r, const Tiled<T>& panel) const {
  v_.write_back(queue, panel, {Part::Kind::lower, -1});
  queue.submit(Add<T>{}, r, panel({0, r.rows}, {0, r.cols}));
}

template <Scalar T>
Ranges BlockReflector<T>::broadcast(const Step& k, const Window<T>& t, const Tiled<T>& c, Index first) const {
  const Ranges columns = v_.columns_to_update(k.graph(), c.row_range(k.begin, c.rows()), first);
  if (first >= c.cols() || !needs_trees(k.graph())) return columns;
  const Tiled<T> rest = below(c, k.begin, {first, c.cols()});
  v_.broadcast(k.panel(), rest);
  detail::broadcast(k.panel(), t, rest.row_range(0, 1));
  return columns;
}

template <Scalar T>
void BlockReflector<T>::apply(Queue queue, Op op, const Window<T>& t, const Tiled<T>& c, Precision precision) const {
  const Window<T> w = v_.project(queue, c, precision);
  queue.continuation().submit(Trmm<T>{{Side::left, Uplo::upper, op}}, t, w);
  v_.subtract(queue.continuation(), w, c, precision);
}

template <Scalar T>
Window<T> BlockReflector<T>::gram(Queue queue) const {
  Windows<T> partial;
  for (const Window<T>& strip : strips()) {
    partial.push_back(workspace<T>(strip.cols, strip.cols, strip.owner()));
    queue.submit(InnerProduct<T>{Precision::full}, strip, Windows<T>{strip}, partial.back());
  }
  return sum(queue, std::move(partial));
}

template <Scalar T>
Windows<T> BlockReflector<T>::strips() const {
  Windows<T> all;
  for (const auto& strip : v_.strips()) all.push_back(strip.v);
  return all;
}

#define INSTANTIATE(T) template class BlockReflector<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
