#include "algorithms/qr/householder.hpp"

#include "algorithms/parts/diagonal.hpp"
#include "algorithms/qr/block_reflector.hpp"
#include "codelets/qr/form_triangular_factor.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

template <Scalar T>
Ranges Householder<T>::plain_panels(const Graph& graph) const {
  return cut_panels(diagonal_ranges(a_), tuning::qr_panel(*graph.context(), a_.shape(), a_.distribution()));
}

template <Scalar T>
void Householder<T>::factor(Graph& graph) {
  for (const Range panel : plain_panels(graph)) advance(graph, panel);
}

template <Scalar T>
void Householder<T>::advance(Graph& graph, Range panel, const Tiled<T>& beside) {
  const std::size_t k = panels_.size();
  const auto [first, next] = panel;
  below(a_, first, {first, a_.cols()}).drop_copies(graph);
  beside.drop_copies(graph);
  BlockReflector<T> reflector(graph, panel_priority(k), below(a_, first, panel));
  const auto [t, r] = reflector.factor(graph, panel_priority(k));
  reflector.write_back(graph, panel_priority(k), r, below(a_, first, panel));
  for (const Range j : beside.col_ranges())
    reflector.apply(graph, panel_priority(k), Op::adjoint, t, below(beside, first, j), precision_);
  for (const Range j : clipped(a_.col_ranges(), {next, a_.cols()}))
    reflector.apply(graph, update_priority(k, panel, j), Op::adjoint, t, below(a_, first, j), precision_);
  graph.done_with(t);
  panels_.push_back(panel);
  t_.push_back(t);
}

template <Scalar T>
Householder<T>::Householder(Graph& graph, const Tiled<T>& packed, const std::vector<T>& tau)
    : a_(packed), panels_(plain_panels(graph)) {
  for (const Range p : panels_) {
    t_.push_back(BlockReflector<T>(graph, -1, below(a_, p.begin, p), {Part::Kind::strictly_lower}).gram(graph));
    graph.submit(0, FormTriangularFactor<T>{{tau.begin() + p.begin, tau.begin() + p.end}}, t_.back());
  }
}

template <Scalar T>
void Householder<T>::apply(Graph& graph, Op op, const Tiled<T>& c, bool from_identity) const {
  c.drop_copies(graph);
  for (std::size_t step = 0; step < panels_.size(); ++step) {
    const std::size_t k = op == Op::none ? panels_.size() - 1 - step : step;
    const Index first = panels_[k].begin;
    // The identity's columns before a panel are still zero in its rows.
    const Ranges columns = clipped(c.col_ranges(), {from_identity ? first : 0, c.cols()});
    if (columns.empty()) continue;
    const BlockReflector<T> reflector(graph, panel_priority(step), below(a_, first, panels_[k]),
                                      {Part::Kind::strictly_lower});
    for (const Range j : columns)
      reflector.apply(graph, update_priority(step), op, t_[k], below(c, first, j), Precision::full);
    graph.done_with(t_[k]);
  }
}

template <Scalar T>
std::vector<T> Householder<T>::tau(Graph& graph) const {
  return diagonal(graph, t_);
}

#define INSTANTIATE(T) template class Householder<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
