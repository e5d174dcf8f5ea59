#include "algorithms/qr/householder.hpp"

#include "algorithms/qr/block_reflector.hpp"
#include "algorithms/qr/tuning.hpp"
#include "codelets/form_triangular_factor.hpp"
#include "codelets/host.hpp"

namespace tegula::detail {
namespace {

// Earlier steps go first, which bounds the copies of V that are alive. The next panel, and the update that it waits
// for, overtake the rest of the step.
int update(std::size_t step) { return -4 * static_cast<int>(step); }
int panel(std::size_t step) { return update(step) + 6; }

/// Even pieces of the stretches of the diagonal that lie within one tile.
template <Scalar T>
Ranges cut_panels(const Graph& graph, const Tiled<T>& a) {
  const Index widest = qr_tuning::widest_panel(*graph.team(), a.shape());
  Ranges panels;
  for (const Range stretch : common_cuts(a.row_ranges(), a.col_ranges())) {
    const Index count = (stretch.size() + widest - 1) / widest;
    const Index width = std::min(widest, (((stretch.size() + count - 1) / count) + 7) / 8 * 8);
    for (Index at = stretch.begin; at < stretch.end; at += width)
      panels.push_back({at, std::min(at + width, stretch.end)});
  }
  return panels;
}

/// The parts of the columns of tiles that lie from column `first` on.
template <Scalar T>
Ranges columns_from(const Tiled<T>& a, Index first) {
  Ranges columns = a.col_ranges();
  std::erase_if(columns, [first](Range j) { return j.end <= first; });
  if (!columns.empty()) columns.front().begin = first;
  return columns;
}

}  // namespace

template <Scalar T>
Householder<T>::Householder(Graph& graph, const Tiled<T>& a, Precision precision)
    : a_(a), panels_(cut_panels(graph, a)) {
  for (std::size_t k = 0; k < panels_.size(); ++k) {
    const auto [first, next] = panels_[k];
    BlockReflector<T> reflector(graph, panel(k), below(a, first, panels_[k]));
    const auto [t, r] = reflector.factor(graph, panel(k));
    reflector.write_back(graph, panel(k), r, below(a, first, panels_[k]));
    for (const Range j : columns_from(a, next)) {
      reflector.apply(graph, j.begin == next ? panel(k + 1) : update(k), Op::adjoint, t, below(a, first, j), precision);
    }
    graph.done_with(t);
    t_.push_back(t);
  }
}

template <Scalar T>
Householder<T>::Householder(Graph& graph, const Tiled<T>& packed, const std::vector<T>& tau)
    : a_(packed), panels_(cut_panels(graph, packed)) {
  for (const Range p : panels_) {
    t_.push_back(BlockReflector<T>(graph, -1, below(a_, p.begin, p), {Part::Kind::strictly_lower}).gram(graph));
    graph.submit(0, FormTriangularFactor<T>{{tau.begin() + p.begin, tau.begin() + p.end}}, t_.back());
  }
}

template <Scalar T>
void Householder<T>::apply(Graph& graph, Op op, const Tiled<T>& c, bool from_identity) const {
  for (std::size_t step = 0; step < panels_.size(); ++step) {
    const std::size_t k = op == Op::none ? panels_.size() - 1 - step : step;
    const Index first = panels_[k].begin;
    // The identity's columns before a panel are still zero in its rows.
    const Ranges columns = columns_from(c, from_identity ? first : 0);
    if (columns.empty()) continue;
    const BlockReflector<T> reflector(graph, panel(step), below(a_, first, panels_[k]), {Part::Kind::strictly_lower});
    for (const Range j : columns) reflector.apply(graph, update(step), op, t_[k], below(c, first, j), Precision::full);
    graph.done_with(t_[k]);
  }
}

template <Scalar T>
std::vector<T> Householder<T>::tau(Graph& graph) const {
  using Wide = std::complex<double>;  // Each entry is nonzero on one rank only, so their sum is exact.
  std::vector<Wide> diagonal(static_cast<std::size_t>(std::min(a_.rows(), a_.cols())));
  for (std::size_t k = 0; k < panels_.size(); ++k) {
    const auto read = [out = diagonal.data() + panels_[k].begin](Block<const T> t) {
      for (Index j = 0; j < t.cols; ++j) out[j] = t(j, j);
    };
    graph.submit(0, Visit<T>{read}, t_[k]);
  }
  graph.wait();
  graph.ranks().combine(Reduction::sum, {reinterpret_cast<double*>(diagonal.data()), 2 * diagonal.size()});
  std::vector<T> narrow;
  for (const Wide x : diagonal) {
    if constexpr (is_complex<T>) {
      narrow.emplace_back(x);
    } else {
      narrow.push_back(static_cast<T>(x.real()));
    }
  }
  return narrow;
}

#define INSTANTIATE(T) template class Householder<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
