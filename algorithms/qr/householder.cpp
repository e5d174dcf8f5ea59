#include "algorithms/qr/householder.hpp"

#include "algorithms/parts/diagonal.hpp"
#include "algorithms/qr/block_reflector.hpp"
#include "codelets/qr/form_triangular_factor.hpp"

namespace tegula::detail {

template <Scalar T>
Ranges Householder<T>::plain_panels(const Graph& graph) const {
  return panels_of(a_, tuning::qr_panel(graph.schedule(), a_.shape(), a_.distribution()));
}

template <Scalar T>
void Householder<T>::factor(Graph& graph) {
  for (const Step k : factorization_steps(graph, plain_panels(graph))) advance(k);
}

template <Scalar T>
void Householder<T>::advance(const Step& k, const Tiled<T>& beside) {
  BlockReflector<T> h(k.panel(), below(a_, k.begin, k));
  const auto [t, r] = h.factor(k.panel());
  h.write_back(k.panel(), r, below(a_, k.begin, k));
  for (const Range j : h.broadcast(k, t, beside))
    h.apply(k.panel(), Op::adjoint, t, below(beside, k.begin, j), precision_);
  for (const Range j : h.broadcast(k, t, a_, k.end))
    h.apply(k.update(j), Op::adjoint, t, below(a_, k.begin, j), precision_);
  panels_.push_back(k);
  t_.push_back(t);
}

template <Scalar T>
Householder<T>::Householder(Graph& graph, const Tiled<T>& packed, const std::vector<T>& tau)
    : a_(packed), panels_(plain_panels(graph)) {
  for (const Range p : panels_) {
    // A copy is used up before the next is made.
    const Queue copies = in_turn(graph, 1);
    t_.push_back(
        BlockReflector<T>(copies, below(a_, p.begin, p), {Part::Kind::strictly_lower}).gram(copies.continuation()));
    graph.submit(FormTriangularFactor<T>{{tau.begin() + p.begin, tau.begin() + p.end}}, t_.back());
  }
}

template <Scalar T>
void Householder<T>::apply(Graph& graph, Op op, const Tiled<T>& c, bool from_identity) const {
  const bool backwards = op == Op::none;
  for (const Step k : backwards ? steps_backwards(graph, panels_) : steps(graph, panels_)) {
    // The identity's columns before a panel are still zero in its rows.
    const Index first = from_identity ? k.begin : 0;
    if (first >= c.cols()) continue;
    const BlockReflector<T> h(k.panel(), below(a_, k.begin, k), {Part::Kind::strictly_lower});
    const Window<T>& t = t_[backwards ? t_.size() - 1 - k.number : k.number];
    for (const Range j : h.broadcast(k, t, c, first))
      h.apply(k.trailing(), op, t, below(c, k.begin, j), Precision::full);
  }
}

template <Scalar T>
std::vector<T> Householder<T>::tau(Graph& graph) const {
  return diagonal(graph, t_).get();
}

#define INSTANTIATE(T) template class Householder<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
