#include "algorithms/qr/block_reflector.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/partial_sums.hpp"
#include "algorithms/qr/tsqr.hpp"
#include "codelets/blas/triangular.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/entrywise/fill.hpp"
#include "codelets/qr/factor_panel.hpp"
#include "codelets/qr/project.hpp"
#include "codelets/qr/reconstruct.hpp"

namespace tegula::detail {

// Several strips are factored by TSQR, and V is then recovered from its Q (Ballard, Demmel, Grigori, Jacquelin, Nguyen
// and Solomonik, 2014): with S the signs of the reflections, Q - S = V U is an LU factorization, and a stable one.
template <Scalar T>
std::pair<Window<T>, Window<T>> BlockReflector<T>::factor(Graph& graph, int priority) {
  const Window<T> first = v_.strips().front().v;
  const Index w = first.cols;
  const auto square = [&] { return workspace<T>(w, w, first.owner()); };
  const Window<T> t = square();
  const Window<T> r = square();
  if (!v_.is_here()) return {t, r};
  if (v_.strips().size() == 1) {
    graph.submit(priority, FactorPanel<T>{}, first, t, r);
    return {t, r};
  }

  const Tsqr<T> tree(graph, priority, v_.renew());
  const Windows<T> v = strips();
  for (T diagonal = 1; const Window<T>& strip : v)
    graph.submit(priority, Fill<T>{std::exchange(diagonal, T{0}), 0}, strip);
  copy(graph, priority, tree.r(), r, {.part = {Part::Kind::upper}});
  tree.apply(graph, priority, Op::none, v);

  const Window<T> u = square();
  graph.submit(priority, Reconstruct<T>{}, v.front().row_range(0, w), r, t, u);
  for (Index top = w; const Window<T>& strip : v) {
    graph.submit(priority, Trsm<T>{{Side::right, Uplo::upper, Op::none}}, u, strip.row_range(top, strip.rows - top));
    top = 0;
  }
  return {t, r};
}

template <Scalar T>
void BlockReflector<T>::write_back(Graph& graph, int priority, const Window<T>& r, const Tiled<T>& panel) const {
  v_.write_back(graph, priority, panel, {Part::Kind::lower, -1});
  graph.submit(priority, Add<T>{}, r, panel({0, r.rows}, {0, r.cols}));
}

template <Scalar T>
void BlockReflector<T>::apply(Graph& graph, int priority, Op op, const Window<T>& t, const Tiled<T>& c,
                              Precision precision) const {
  if (!v_.concerns(c)) return;
  const Window<T> w = v_.project(graph, priority, c, precision);
  // What has begun goes first, while its part of C is still in the cache.
  graph.submit(priority + 1, Trmm<T>{{Side::left, Uplo::upper, op}}, t, w);
  v_.subtract(graph, priority + 1, w, c, precision);
}

template <Scalar T>
Window<T> BlockReflector<T>::gram(Graph& graph) const {
  Windows<T> partial;
  for (const Window<T>& strip : strips()) {
    partial.push_back(workspace<T>(strip.cols, strip.cols, strip.owner()));
    graph.submit(0, Project<T>{Precision::full}, strip, Windows<T>{strip}, partial.back());
  }
  return sum(graph, 0, std::move(partial));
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
