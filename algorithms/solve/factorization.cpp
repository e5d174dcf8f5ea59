#include "algorithms/solve/factorization.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/parts/converted.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/cholesky_factor.hpp"
#include "algorithms/solve/graded.hpp"
#include "algorithms/solve/ldl_scaling.hpp"
#include "algorithms/solve/lu_factors.hpp"

namespace tegula::detail {
namespace {

template <Scalar T, Scalar F, template <Scalar> class Factors>
Factorization<T> of_triangles(Graph& graph, std::string method, Factors<F> factors, const Equilibration& scaling) {
  const Range all{0, factors.packed().rows()};
  const auto health = factors.examine(graph);
  const std::optional<Index> zero_pivot = factors.zero_pivot();
  const auto substitute = [&graph, kept = std::move(factors)](const Tiled<T>& c) {
    const Tiled<F> low = as_type<F>(graph, c);
    kept.substitute(graph, Op::none, low);
    if constexpr (!std::same_as<F, T>) convert(graph, low, c);
  };
  return {std::move(method), all,          all, scaling.rows,  scaling.cols,
          substitute,        health.rcond, 0,   health.growth, zero_pivot};
}

/// For factors in type `F`, whose rounding errors are up to so many epsilons.
template <Scalar F, Scalar T>
void set_noise(Factorization<T>& factors, double epsilons, Precision precision) {
  const bool tf32 = precision == Precision::tf32 && std::same_as<F, Single<F>>;
  factors.noise = epsilons * (tf32 ? 0x1p-10 : std::numeric_limits<Real<F>>::epsilon());
  factors.lower_precision = tf32 || !std::same_as<F, T>;
}

/// The errors of an elimination, in units of epsilon, with a wide margin.
double elimination_errors(Index order, double growth) {
  return std::sqrt(static_cast<double>(order)) * std::max(32.0, growth);
}

}  // namespace

// Each column is brought to about one, which is also the middle of the range of single precision.
template <Scalar T>
template <Scalar S>
Tiled<S> Factorization<T>::solve(Graph& graph, const Tiled<S>& c, Exponents* sizes) const {
  const bool augmented = equations != unknowns;
  Exponents size = magnitudes(graph, rows_of(c, equations), rows);
  if (augmented)
    std::ranges::transform(size, magnitudes(graph, rows_of(c, unknowns), cols), size.begin(), std::ranges::max);
  if (sizes != nullptr) *sizes = size;
  std::ranges::replace(size, no_magnitude, 0);

  Tiled<S> z = clone(graph, c);
  scale(graph, rows_of(z, equations), rows, -size);
  if (augmented) scale(graph, rows_of(z, unknowns), cols, -size);
  const Tiled<T> scaled = as_type<T>(graph, z);
  substitute(scaled);
  z = as_type<S>(graph, scaled);
  scale(graph, rows_of(z, unknowns), cols, size);
  if (augmented) scale(graph, rows_of(z, equations), {}, size);
  return z;
}

template <Scalar T>
Equilibration Factorizer<T>::scaled(const Tiled<T>& a, const std::optional<Equilibration>& given) const {
  Graph& graph = call_->graph();
  const Norms& sizes = system_->column_sizes();
  if (given) {
    scale(graph, a, given->rows, given->cols);
    const Norms now = largest_parts(graph, a, Axis::columns);
    if (!system_->is_square()) return {given->rows, given->cols, now};
    // That changes no rounding error, but columns that are left small would pass for singularity.
    const Equilibration even = equilibrate_columns(graph, a, now);
    return {given->rows, given->cols + even.cols, even.sizes};
  }
  if (a.rows() != a.cols()) return equilibrate_columns(graph, a, sizes);
  if (!system_->is_square()) return equilibrate_unless_even(graph, a, largest_parts(graph, a, Axis::columns));
  const std::optional<Norms>& rows = system_->uneven_rows();
  return rows ? equilibrate(graph, a, *rows, sizes) : Equilibration{{}, {}, sizes};
}

template <Scalar T>
Factorization<T> Factorizer<T>::lu(const Distribution& layout, const std::optional<Equilibration>& given,
                                   Precision precision) const {
  Graph& graph = call_->graph();
  const Tiled<T> k = system_->copy_k(layout);
  const Equilibration scaling = scaled(k, given);
  call_->expect_work<T>(flops::lu(k.shape()) + flops::product(k.rows(), k.rows(), system_->sides()));
  auto factors = LuFactors<T>::of(*call_, k, scaling, {precision, true});
  const double size = std::ranges::max(scaling.sizes);
  if (factors.zero_pivot()) replace_zero_pivots(graph, k, size);
  auto result = of_triangles<T>(graph, system_->is_square() ? "lu" : "augmented", std::move(factors), scaling);
  // Solves with these overflow, and could then propose no scaling.
  if (!given && result.rcond == 0) replace_zero_pivots(graph, k, size, size * std::pow(unit_roundoff<T>, 2));
  set_noise<T>(result, elimination_errors(k.rows(), result.growth), precision);
  return result;
}

template <Scalar T>
Factorization<T> Factorizer<T>::cholesky(const std::vector<T>& diagonal, double asymmetry, Precision precision) const {
  Graph& graph = call_->graph();
  const Tiled<T> a = system_->copy_m(system_->layout());
  const Equilibration scaling = equilibrate_hermitian(graph, a, diagonal, triangle(Uplo::lower));
  call_->expect_work<T>(flops::cholesky(a.rows()) + flops::product(a.rows(), a.rows(), system_->sides()));
  auto result = of_triangles<T>(graph, "cholesky",
                                PendingCholesky<T>(graph, Uplo::lower, a, precision).get(*call_, scaling), scaling);
  set_noise<T>(result, elimination_errors(a.rows(), 1) + (16 * asymmetry), precision);
  return result;
}

template <Scalar T>
Factorization<T> Factorizer<T>::ldl(Op mirror, double asymmetry, bool thorough) const {
  const auto copy_of_a = [&] { return system_->copy_m(system_->layout()); };
  const LdlFactors<T> factors = thorough ? ldl_in_best_scaling<T>(*call_, copy_of_a(), mirror, copy_of_a)
                                         : LdlFactors<T>::of(*call_, copy_of_a(), mirror);
  auto result = of_triangles<T>(call_->graph(), "ldl", factors, factors.scaling());
  set_noise<T>(result, elimination_errors(factors.d().size(), result.growth) + (16 * asymmetry), Precision::full);
  if (mirror == Op::adjoint) result.inertia = factors.inertia();
  return result;
}

template <Scalar T>
Factorization<T> Factorizer<T>::mixed(const std::vector<T>* diagonal, const std::function<std::optional<Op>()>& mirror,
                                      Precision precision) const {
  using Low = Single<T>;
  Graph& graph = call_->graph();
  const Index n = system_->shape().rows;
  const auto attempt = [&](const auto& equilibrate, const auto& factor) {
    Tiled<T> a = system_->a();
    Equilibration scaling{{}, {}, system_->column_sizes()};
    if (system_->uneven_rows() || a.distribution() != system_->layout()) {
      a = system_->copy_m(system_->layout());
      scaling = equilibrate(a);
    }
    const auto factors = factor(as_type<Low>(graph, std::exchange(a, {})), scaling);
    auto result = of_triangles<T>(graph, "mixed", factors, scaling);
    set_noise<Low>(result, elimination_errors(n, result.growth), precision);
    return result;
  };
  const auto by_cholesky = [&](const Tiled<Low>& low, const Equilibration& scaling) {
    call_->expect_work<T>(flops::cholesky(n));
    return PendingCholesky<Low>(graph, Uplo::lower, low, precision).get(*call_, scaling);
  };
  const auto by_lu = [&](const Tiled<Low>& low, const Equilibration& scaling) {
    call_->expect_work<T>(flops::lu(low.shape()));
    return LuFactors<Low>::of(*call_, low, scaling, {precision});
  };
  try {
    if (diagonal != nullptr)
      return attempt([&](const Tiled<T>& a) { return equilibrate_hermitian<T>(graph, a, *diagonal, {}); }, by_cholesky);
  } catch (const NotPositiveDefinite&) {  // NOLINT(bugprone-empty-catch): the others may still do.
  }
  const std::optional<Op> op = mirror();
  if (!op) return attempt([&](const Tiled<T>& a) { return scaled(a, {}); }, by_lu);
  const auto by_ldl = [&](const Tiled<Low>& low, const Equilibration& scaling) {
    LdlFactors<Low> factors = LdlFactors<Low>::of_scaled(*call_, low, *op, scaling);
    if (const auto zero = factors.zero_pivot()) refuse_zero_pivot(*call_, *zero);
    return factors;
  };
  return attempt([&](const Tiled<T>& a) { return equilibrate_triangle(graph, a); }, by_ldl);
}

template <Scalar T>
template <class Solver>
Factorization<T> Factorizer<T>::of_m(std::string method, const Exponents& rows, const Exponents& cols,
                                     const std::shared_ptr<Solver>& solver) const {
  const Range first = system_->first_block();
  const Range second = system_->second_block();
  const auto substitute = [=](const Tiled<T>& c) {
    solver->substitute(rows_of(c, first), first == second ? c.row_range(0, 0) : rows_of(c, second));
  };
  return {std::move(method), first, second, rows, cols, substitute};
}

template <Scalar T>
Factorization<T> Factorizer<T>::qr(const QrSettings& settings, const std::optional<Equilibration>& given) const {
  Graph& graph = call_->graph();
  const Tiled<T> m = system_->copy_m(settings.distribution);
  Equilibration scaling{{}, safe_scaling<T>(system_->column_sizes()), {}};
  if (given || system_->is_square()) {
    scaling = scaled(m, given);
    scaling.cols = scaling.cols + equilibrate_columns(graph, m, scaling.sizes).cols;
  } else {
    scale(graph, m, {}, scaling.cols);
  }
  call_->expect_work<T>(flops::qr(m.shape()) + (2 * flops::reflection(m.shape(), system_->sides())));
  const auto solver = std::make_shared<FullRank<T>>(graph, QrFactors<T>(graph, m, scaling.cols, settings));
  auto result =
      of_m(settings.method == QrMethod::pivoted ? "pivoted" : "qr", scaling.rows, solver->exponents(), solver);
  result.rcond = solver->rcond();
  if (result.rcond == 0) replace_zero_pivots(graph, solver->r(), 1);
  set_noise<T>(result, 64 + static_cast<double>(m.rows()), settings.precision);
  return result;
}

// The heaviest rows get entries of about one.
template <Scalar T>
Factorization<T> Factorizer<T>::graded_qr(const Equilibration& even) const {
  Graph& graph = call_->graph();
  const Tiled<T> m = system_->copy_m(system_->layout());
  const int heaviest = even.rows.empty() ? 0 : std::ranges::min(even.rows);
  const Exponents cols = even.cols + Exponents(static_cast<std::size_t>(m.cols()), heaviest);
  scale(graph, m, {}, cols);
  call_->expect_work<T>(flops::qr(m.shape()));
  const auto solver = std::make_shared<Graded<T>>(graph, m, -even.rows);
  auto result = of_m("pivoted", {}, cols + solver->exponents(), solver);
  result.units = cols;
  return result;
}

template <Scalar T>
Factorization<T> Factorizer<T>::svd(const std::shared_ptr<const PseudoInverse<T>>& inverse,
                                    const Equilibration& scaling) const {
  auto result =
      of_m("svd", scaling.rows, scaling.cols + Exponents(system_->column_sizes().size(), inverse->exponent()), inverse);
  result.rcond = inverse->rcond();
  set_noise<T>(result, 64 + static_cast<double>(system_->shape().rows), Precision::full);
  return result;
}

#define INSTANTIATE(T)                                                                  \
  template Tiled<T> Factorization<T>::solve(Graph&, const Tiled<T>&, Exponents*) const; \
  template class Factorizer<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

template Tiled<double> Factorization<float>::solve(Graph&, const Tiled<double>&, Exponents*) const;
template Tiled<std::complex<double>> Factorization<std::complex<float>>::solve(Graph&,
                                                                               const Tiled<std::complex<double>>&,
                                                                               Exponents*) const;

}  // namespace tegula::detail
