#include "algorithms/solve/full_rank.hpp"

#include "algorithms/blas/products.hpp"

namespace tegula::detail {

// From here on M P 2^E = Q R, with both scalings in E.
template <Scalar T>
FullRank<T>::FullRank(Graph& graph, QrFactors<T> factors)
    : graph_(&graph), factors_(std::move(factors)), triangle_(graph, factors_.r()) {
  triangle_.exponents = triangle_.exponents + factors_.exponents();
}

// With [D1; D2] = Q^H F and H = R^-H P^T G, the solution is F = Q [H; D2] and G = P R^-1 (D1 - H) (Björck, 1967).
template <Scalar T>
void FullRank<T>::substitute(const Tiled<T>& f, const Tiled<T>& g) const {
  Graph& graph = *graph_;
  const Tiled<T> top = f.row_range(0, r().rows());
  factors_.apply(graph, Op::adjoint, f);
  if (!g.empty()) {
    const Tiled<T> h = allocate<T>(graph, top.tiling());
    copy(graph, g, h);
    permute(graph, Axis::rows, factors_.permutation(), h);
    solve_triangular(graph, {Side::left, Uplo::upper, Op::adjoint}, r(), h);
    add(graph, h, top, -1);
    copy(graph, top, g);
    copy(graph, h, top);
    graph.wait();  // Or the copies of the panels for both products with Q would be held at once.
    factors_.apply(graph, Op::none, f);
  }
  const Tiled<T>& x = g.empty() ? top : g;
  solve_triangular(graph, {Side::left, Uplo::upper, Op::none}, r(), x);
  permute(graph, Axis::rows, inverse(factors_.permutation()), x);
}

#define INSTANTIATE(T) template class FullRank<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
