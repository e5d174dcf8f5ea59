#include "algorithms/solve/determinant.hpp"

#include <cmath>
#include <limits>

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/generators.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/digest.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// Collective. The exponents of the unknowns of random problems, which L hardly changes. Zero pivots are overwritten.
template <Scalar T>
Exponents sizes_of_unknowns(Graph& graph, const Tiled<T>& packed) {
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  replace_zero_pivots(graph, packed, epsilon, epsilon * epsilon / 1024);
  const Tiled<T> x = allocate_beside(graph, packed, 4);
  generate(graph, x, uniform<T>(scramble(1)));
  solve_triangular(graph, {Side::left, Uplo::upper, Op::none}, packed, x);
  Norms sizes = largest_parts(graph, x, Axis::rows);
  const double most = std::ranges::max(sizes);
  for (double& size : sizes) size = std::isfinite(size) ? std::max(size / most, epsilon * epsilon) : 1;
  return -normalising(sizes);
}

}  // namespace

template <Scalar T>
LogDeterminant<T> determinant_in_best_scaling(Graph& graph, LuFactors<T> factors, const std::function<Tiled<T>()>& copy,
                                              const std::function<LuFactors<T>(const Equilibration&)>& factor) {
  constexpr int most_tries = 8;
  constexpr int few_bits = 4;
  constexpr double enough = 1024 * unit_roundoff<T>;
  LogDeterminant<T> best = factors.log_determinant();
  if (!factors.may_lose_determinant()) return best;
  // One that is lost replaces none, since a singular matrix would trade its zero for rounding errors.
  double least_error = std::min(factors.determinant_error(graph), useful_determinant_error);
  for (int tries = 0; tries < most_tries && least_error > enough; ++tries) {
    const Equilibration& last = factors.scaling();
    const Exponents cols = last.cols + sizes_of_unknowns(graph, factors.packed());
    const auto scaled = [&](const Exponents& rows) {
      Tiled<T> a = copy();
      scale(graph, a, rows, cols);
      return a;
    };
    const Exponents step = normalising(largest_parts(graph, scaled(last.rows), Axis::rows));
    if (spread(step) <= few_bits) break;
    const Exponents rows = last.rows + step;
    const Tiled<T> a = scaled(rows);
    const Equilibration even = equilibrate_columns(graph, a, largest_parts(graph, a, Axis::columns));
    factors = factor({rows, cols + even.cols, even.sizes});
    if (const double error = factors.determinant_error(graph); error < least_error) {
      least_error = error;
      best = factors.log_determinant();
    }
  }
  return best;
}

#define INSTANTIATE(T)                                                                                              \
  template LogDeterminant<T> determinant_in_best_scaling<T>(Graph&, LuFactors<T>, const std::function<Tiled<T>()>&, \
                                                            const std::function<LuFactors<T>(const Equilibration&)>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
