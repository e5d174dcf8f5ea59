#include "algorithms/blas/any_pivots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/norms.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// A BLAS multiplies by the reciprocal of a pivot. These powers of two, no larger than need be, make sure that it
/// exists.
template <Scalar T>
Exponents making_invertible(const Norms& pivots) {
  using Limits = std::numeric_limits<Real<T>>;
  Exponents exponents;
  for (const double pivot : pivots) {
    exponents.push_back(pivot < Limits::min() ? Limits::digits : (pivot > Limits::max() / 16 ? -4 : 0));
  }
  return std::ranges::count(exponents, 0) == std::ssize(exponents) ? Exponents{} : exponents;
}

}  // namespace

template <Scalar T>
Norms expect_nonzero_diagonal(Call& call, std::string_view name, const Tiled<T>& triangle) {
  Norms pivots = largest_parts(call.graph(), triangle, Axis::columns, {Part::Kind::diagonal_only});
  if (const auto zero = std::ranges::find(pivots, 0.0); zero != pivots.end()) {
    throw Singular(fmt::format("{}: {} has a zero on its diagonal at {} (counting from 0)", call.routine(), name,
                               zero - pivots.begin()),
                   0, zero - pivots.begin());
  }
  return pivots;
}

template <Scalar T>
void solve_with_any_pivots(Call& call, std::string_view name, TriangularAction action, Tiled<T> triangle,
                           const Tiled<T>& b, Part part) {
  Graph& graph = call.graph();
  if (action.diagonal == Diagonal::stored) {
    const Norms pivots = expect_nonzero_diagonal(call, name, triangle);
    if (const Exponents e = making_invertible<T>(pivots); !e.empty()) {  // Both sides of such an equation are scaled.
      const bool left = action.side == Side::left;
      const bool rows_are_equations = left == (action.op == Op::none);
      triangle = clone(graph, triangle, {.part = read_part(action.uplo, action.diagonal)});
      scale(graph, triangle, rows_are_equations ? e : Exponents{}, rows_are_equations ? Exponents{} : e);
      scale(graph, b, left ? e : Exponents{}, left ? Exponents{} : e);
    }
  }
  solve_triangular(graph, action, triangle, b, part);
}

#define INSTANTIATE(T)                                                                 \
  template Norms expect_nonzero_diagonal<T>(Call&, std::string_view, const Tiled<T>&); \
  template void solve_with_any_pivots<T>(Call&, std::string_view, TriangularAction, Tiled<T>, const Tiled<T>&, Part);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
