#include "algorithms/solve/full_rank.hpp"

#include "algorithms/basic/products.hpp"
#include "algorithms/basic/range.hpp"

namespace tegula::detail {

// From here on M P 2^E = Q R, with both scalings in E.
template <Scalar T>
FullRank<T>::FullRank(Graph& graph, const QrFactors<T>& factors)
    : graph_(&graph), factors_(&factors), triangle_(graph, factors.r()) {
  triangle_.exponents = triangle_.exponents + factors.exponents();
}

// X = P 2^E R^-1 (Q^H C)
template <Scalar T>
Tiled<T> FullRank<T>::least_squares(const Tiled<T>& c, const Exponents& rows) const {
  const Exponents undo = scale_equations(*graph_, c, rows);
  factors_->apply(*graph_, Op::adjoint, c);
  const Tiled<T> x = c.row_range(0, triangle_.r.rows());
  solve_triangular(*graph_, {Side::left, Uplo::upper, Op::none}, triangle_.r, x);
  scale(*graph_, x, triangle_.exponents, undo);
  permute(*graph_, Lines::rows, inverse(factors_->permutation()), x);
  return x;
}

// X = Q (R^-H 2^E P^T B)
template <Scalar T>
void FullRank<T>::minimum_norm(const Tiled<T>& c) const {
  const Tiled<T> y = c.row_range(0, triangle_.r.rows());
  fill(*graph_, c.row_range(y.rows(), c.rows()));
  permute(*graph_, Lines::rows, factors_->permutation(), y);
  const Exponents undo = scale_equations(*graph_, y, triangle_.exponents);
  solve_triangular(*graph_, {Side::left, Uplo::upper, Op::adjoint}, triangle_.r, y);
  factors_->apply(*graph_, Op::none, c);
  scale(*graph_, c, {}, undo);
}

#define INSTANTIATE(T) template class FullRank<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
