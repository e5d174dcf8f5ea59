#include "algorithms/two_stage/band_update.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/slivers.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/blas/her2k.hpp"

namespace tegula::detail {

template <Scalar T>
Window<T> sum_of_products(Graph& graph, int priority, const Stripes& stripes, Shape shape, const Windows<T>& x,
                          const Windows<T>& y) {
  PartialSums<T> sums(shape, stripes.homes().front());
  sums.expect(stripes.homes());
  for (const Cut& cut : stripes.near()) {
    const std::size_t k = cut.number;
    if (!graph.concerns(y[k].owner())) continue;
    const auto term = sums.term(y[k].owner(), static_cast<int>(k % tuning::square_chains));
    graph.submit(priority, Gemm<T>{Op::none, Op::adjoint, 1, term.beta()}, x[k], y[k], term.sum);
  }
  return std::move(sums).total(graph, priority);
}

template <Scalar T>
OuterUpdate<T>::OuterUpdate(Graph& graph) : graph_(&graph), sliced_(!is_complex<T> && prefers_slivers(graph)) {}

template <Scalar T>
Window<T> OuterUpdate<T>::prepare(int priority, const Window<T>& factor) const {
  if constexpr (!is_complex<T>) {
    if (sliced_) {
      const Window<T> slivers = slivers_for<T>(factor.shape(), factor.owner());
      graph_->submit(priority, PackPanel<T>{}, factor, slivers);
      return slivers;
    }
  }
  return factor;
}

template <Scalar T>
void OuterUpdate<T>::subtract(int priority, const Window<T>& x, const Window<T>& y, Index first,
                              const Window<T>& c) const {
  if constexpr (!is_complex<T>) {
    if (sliced_) return graph_->submit(priority, GemmPacked<T>{0, first}, x, y, Windows<T>{c});
  }
  graph_->submit(priority, Gemm<T>{Op::none, Op::adjoint, -1, 1}, x, y.row_range(first, c.cols), c);
}

template <Scalar T>
void OuterUpdate<T>::subtract_hermitian(int priority, const Window<T>& x, const Window<T>& y, Index first,
                                        const Window<T>& c) const {
  if constexpr (!is_complex<T>) {
    if (sliced_)
      return graph_->submit(priority, GemmPacked<T>{first, first, triangle(Uplo::lower)}, x, y, Windows<T>{c});
  }
  const auto half = [&](const Window<T>& factor) { return factor.block(first, 0, c.cols, factor.cols / 2); };
  graph_->submit(priority, Her2k<T>{}, half(x), half(y), c.row_range(0, c.cols));
  if (const Index rest = c.rows - c.cols; rest > 0)
    subtract(priority, x.row_range(first + c.cols, rest), y, first, c.row_range(c.cols, rest));
}

#define INSTANTIATE(T)                                                                                             \
  template Window<T> sum_of_products<T>(Graph&, int, const Stripes&, Shape, const Windows<T>&, const Windows<T>&); \
  template class OuterUpdate<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
