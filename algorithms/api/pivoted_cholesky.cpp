// The routine of <tegula/pivoted_cholesky.hpp>.
#include <tegula/pivoted_cholesky.hpp>

#include <fmt/format.h>

#include "algorithms/api/real_arithmetic.hpp"
#include "algorithms/cholesky/pivoted.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/equilibration.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/asymmetry.hpp"
#include "algorithms/solve/condition.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
CholeskyPivots cholesky_pivots_of(Call& call, const Tiled<T>& a, double tolerance) {
  if constexpr (is_complex<T>) {
    if (const auto real = real_copy(call, a, triangle(Uplo::lower))) {
      CholeskyPivots pivots = factor_pivoted_cholesky(call.graph(), *real, tolerance);
      put_component(call.graph(), Component::real, *real, a, triangle(Uplo::lower));
      return pivots;
    }
  }
  return factor_pivoted_cholesky(call.graph(), a, tolerance);
}

}  // namespace

template <Scalar T>
PivotedCholesky<T> pivoted_cholesky(const Input<T>& a, const PivotedCholeskyOptions& options) {
  Call call("pivoted_cholesky", {{"A", &a.region}},
            Digest().add(a.expendable, options.uplo, options.rank_tolerance, options.tile, options.grid,
                         options.check_hermitian));
  Graph& graph = call.graph();
  const Index n = a.region.rows;
  call.expect_shape("A", a.region, {n, n});
  check_tolerance(call, options.rank_tolerance);
  call.expect_work<T>(flops::cholesky(n));
  const Distribution distribution =
      complete<T>(call, wanted_distribution(a.region, options.tile, options.grid), {n, n});
  if (options.check_hermitian) expect_hermitian<T>(call, a.region, "A");
  const bool upper = options.uplo == Uplo::upper;
  const Part lower = triangle(Uplo::lower);
  const Tiled<T> work = working_matrix(call, a, distribution, upper ? Op::adjoint : Op::none, lower);
  const auto entries = diagonal(graph, work);
  const Norms sizes = check_input(call, work, {"A", upper}, lower);
  a.consume();

  const double largest = sizes.empty() ? 0 : std::ranges::max(sizes);
  Exponents exponents(sizes.size(), safe_exponent_of<T>(sizes) / 2);
  if (options.rank_tolerance) scale(graph, work, exponents, exponents, lower);
  if (!options.rank_tolerance) {
    std::vector<T> units = entries.get();
    for (T& unit : units) {  // A row that has none of its own is judged beside the largest entry.
      if (!(std::real(unit) > 0)) unit = static_cast<Real<T>>(largest);
    }
    exponents = equilibrate_hermitian(graph, work, units, lower).rows;
  }
  CholeskyPivots pivots = cholesky_pivots_of(call, work, options.rank_tolerance.value_or(0));
  if (pivots.indefinite_by) {
    throw NotPositiveDefinite(
        fmt::format(
            "pivoted_cholesky: A is not positive semidefinite: after {} pivots, what remains is indefinite, and "
            "has {:.2g} times the size of the diagonal",
            pivots.rank, *pivots.indefinite_by),
        pivots.rank);
  }

  const Tiled<T> l = allocate<T>(graph, {n, pivots.rank}, distribution);
  copy(graph, work.col_range(0, pivots.rank), l, {.part = lower});
  scale(graph, l, -permuted(exponents, pivots.permutation), {});
  return {Matrix<T>(own(l.tiles())), std::move(pivots.permutation), call.finish("pivoted cholesky", distribution)};
}

#define INSTANTIATE(T) template PivotedCholesky<T> pivoted_cholesky<T>(const Input<T>&, const PivotedCholeskyOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
