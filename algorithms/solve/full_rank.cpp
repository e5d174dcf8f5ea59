#include "algorithms/solve/full_rank.hpp"

#include <fmt/core.h>

#include "algorithms/basic/products.hpp"
#include "algorithms/basic/range.hpp"

namespace tegula::detail {

// From here on M 2^E = Q R, with both scalings in E.
template <Scalar T>
FullRank<T>::FullRank(Call& call, const QrFactors<T>& factors, double tolerance, Scaling scaling)
    : graph_(&call.graph()), factors_(&factors), triangle_(equilibrate_triangle(call.graph(), factors.r(), scaling)) {
  triangle_.exponents = triangle_.exponents + factors.exponents();
  const Shape shape = factors.matrix().shape();
  if (rcond() > tolerance || shape.cols == 0) return;
  throw Singular(
      fmt::format("{}: A is {} to working precision: its reciprocal condition number is about {:.2g} after "
                  "equilibration, and must be above {:.2g}",
                  call.routine(), shape.rows == shape.cols ? "singular" : "rank-deficient", rcond(), tolerance),
      rcond());
}

template <Scalar T>
Exponents FullRank<T>::tame(const Tiled<T>& b) const {
  const Exponents exponents = taming<T>(Measurement(*graph_, b, Measure::largest_part, Lines::columns).get());
  scale(*graph_, b, {}, exponents);
  return -exponents;
}

// X = 2^E R^-1 (Q^H C)
template <Scalar T>
Tiled<T> FullRank<T>::least_squares(const Tiled<T>& c) const {
  const Exponents undo = tame(c);
  factors_->apply(*graph_, Op::adjoint, c);
  const Tiled<T> x = c.row_range(0, triangle_.r.rows());
  solve_triangular(*graph_, {Side::left, Uplo::upper, Op::none}, triangle_.r, x);
  scale(*graph_, x, triangle_.exponents, undo);
  return x;
}

// X = Q (R^-H 2^E B)
template <Scalar T>
void FullRank<T>::minimum_norm(const Tiled<T>& c) const {
  const Tiled<T> y = c.row_range(0, triangle_.r.rows());
  fill(*graph_, c.row_range(y.rows(), c.rows()));
  scale(*graph_, y, triangle_.exponents, {});
  const Exponents undo = tame(y);
  solve_triangular(*graph_, {Side::left, Uplo::upper, Op::adjoint}, triangle_.r, y);
  factors_->apply(*graph_, Op::none, c);
  scale(*graph_, c, {}, undo);
}

#define INSTANTIATE(T) template class FullRank<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
