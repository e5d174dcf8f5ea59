#include "algorithms/solve/back_substitution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/generators.hpp"
#include "codelets/residual/doubled.hpp"

namespace tegula::detail {

// To first order, dx = R^-1 Q1^H (db - dA x) + (R^H R)^-1 dA^H r. Solves with a few random vectors give the norms of
// the rows of both inverses. Rounding errors and the residual are independent, so their product is likely to be
// sqrt(m) times less than it can be.
template <Scalar T>
Sensitivity back_substitute(Graph& graph, const Equilibrated<T>& triangle, const Tiled<T>& c, const Exponents& undo,
                            Index rows, const Norms& residuals) {
  if (c.empty()) return {};
  constexpr Index samples = 4;
  const Tiled<T> noise = allocate_beside(graph, triangle.r, 2 * samples);
  generate(graph, noise, uniform<T>(scramble(7)));
  solve_triangular(graph, {Side::left, Uplo::upper, Op::adjoint}, triangle.r, noise.col_range(samples, 2 * samples));
  for (const Tiled<T>& each : {noise, c})
    solve_triangular(graph, {Side::left, Uplo::upper, Op::none}, triangle.r, each);

  // The sizes of both inverses, and those of the columns of C.
  const auto measure = [&](NormKind how) {
    const Future<Norms> of_c = norms(graph, c, how, Axis::columns);
    const Norms sizes = largest_parts(graph, noise, Axis::columns);
    return std::tuple(*std::max_element(sizes.begin(), sizes.begin() + samples),
                      *std::max_element(sizes.begin() + samples, sizes.end()), of_c.get());
  };
  const auto [linear, quadratic, lengths] = measure(NormKind::euclidean);
  const int top = triangle.exponents.empty() ? 0 : std::ranges::max(triangle.exponents);
  scale(graph, noise, triangle.exponents, Exponents(2 * samples, -top));
  scale(graph, c, triangle.exponents, undo);
  const auto [unscaled_linear, unscaled_quadratic, sizes] = measure(NormKind::largest_part);

  const double root = std::sqrt(static_cast<double>(rows));
  Sensitivity most;
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    const double r = residuals.empty() ? 0 : residuals[j];
    const double b = lengths[j] + r;
    const double x = std::ldexp(sizes[j], -top - (undo.empty() ? 0 : undo[j]));
    most.scaled = std::max(most.scaled, linear + (quadratic * quotient(r, b) / root));
    most.likely = std::max(most.likely, quotient((unscaled_linear * b) + (unscaled_quadratic * r / root), x));
    most.worst = std::max(most.worst, 8 * quotient((unscaled_linear * b) + (unscaled_quadratic * r), x));
  }
  return most;
}

void refuse_sensitive(const Call& call) {
  throw NumericalError(
      fmt::format("{}: the rounding errors of the factors would decide X, since A is ill-conditioned or has rows of "
                  "very different sizes. tegula::solve, which keeps A, can make up for them",
                  call.routine()));
}

#define INSTANTIATE(T)                                                                                              \
  template Sensitivity back_substitute<T>(Graph&, const Equilibrated<T>&, const Tiled<T>&, const Exponents&, Index, \
                                          const Norms&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
