// `Qr::solve` and `Qr::rank`.
#include <algorithm>

#include "algorithms/api/qr_state.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/generators.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/back_substitution.hpp"
#include "algorithms/solve/condition.hpp"
#include "algorithms/solve/truncated.hpp"

namespace tegula {
namespace detail {
namespace {

template <Scalar T>
Tiled<T> r_of(Call& call, const QrState<T>& state) {
  const Tiled<T> r = allocate<T>(call.graph(), state.factors.r().tiling());
  state.factors.form_r(call, r);
  return r;
}

/// For a factorization that has kept A.
template <Scalar T>
Answer<T> solve_anew(Call& call, const Tiled<T>& a, const Tiled<T>& b, const SolveOptions& options) {
  return Solver<T>(call, {a, largest_parts(call.graph(), a, Axis::columns), b, options}).solve();
}

/// Whether Q^H B has kept two digits of each row of B. Rows that are far smaller than the others drown in a reflection.
template <Scalar T>
bool keeps_every_row(Graph& graph, const QrFactors<T>& factors, const Tiled<T>& b) {
  const Tiled<T> error = clone(graph, b);
  factors.apply(graph, Op::adjoint, error);
  factors.apply(graph, Op::none, error);
  add(graph, b, error, -1);
  const Norms errors = largest_parts(graph, error, Axis::rows);
  return std::ranges::equal(largest_parts(graph, b, Axis::rows), errors,
                            [](double size, double lost) { return size == 0 || lost < size / 100; });
}

template <Scalar T>
Tiled<T> solve_factored(Call& call, const QrState<T>& state, const Region& given) {
  Graph& graph = call.graph();
  const QrFactors<T>& factors = state.factors;
  const auto [m, n] = factors.matrix().shape();
  const bool pivoted = !factors.permutation().empty();
  const Tiled<T> b = load_right_hand_side(call, factors.matrix(), given);
  const auto anew = [&] {
    return solve_anew(call, *state.kept, b, {pivoted ? SolveMethod::pivoted : SolveMethod::qr}).x;
  };
  if (state.tiny_rows) return anew();

  const Precision updates = precision_of(state.report.tf32);
  const double tolerance =
      m == n && !pivoted ? singular_tolerance(m, type_of<T>, updates) : rank_tolerance({m, n}, type_of<T>, updates);
  std::optional<Equilibrated<T>> triangle;
  if (m >= n) triangle.emplace(graph, factors.r());
  const double rcond = triangle ? triangle->rcond(graph) : 0;
  if (triangle && !pivoted) expect_regular(call, {m, n}, rcond, tolerance);
  if (state.kept && !(rcond > tolerance)) return anew();

  const Exponents undo = scale_equations(graph, b, {});
  const Tiled<T> c = clone(graph, b);
  factors.apply(graph, Op::adjoint, c);
  Tiled<T> x = c.row_range(0, std::min(m, n));
  if (triangle && rcond > tolerance) {
    triangle->exponents = triangle->exponents + factors.exponents();
    const Norms residuals = norms(graph, c.row_range(n, m), NormKind::euclidean, Axis::columns).get();
    const Sensitivity error = back_substitute(graph, *triangle, x, undo, m, residuals);
    constexpr double most = most_likely_error / unit_roundoff<T>;
    if (error.scaled > most || (error.likely > most && !keeps_every_row(graph, factors, b))) refuse_sensitive(call);
  } else {
    scale(graph, x, {}, undo);
    check_result(call, x, "the norm of B");
    const Tiled<T> r = r_of(call, state);
    const Problem<T> problem{r, largest_parts(graph, r, Axis::columns), x, {.rank_tolerance = tolerance}};
    const auto answer = solve_truncated(call, problem, RowScaling::never);
    if (!answer) refuse_sensitive(call);
    if (!pivoted && answer->findings.rank < m)
      expect_regular(call, {m, n}, std::min(answer->findings.backward_error, tolerance), tolerance);
    x = answer->x;
  }
  permute(graph, Axis::rows, inverse(factors.permutation()), x);
  return x;
}

template <Scalar T>
Matrix<T> solve_factored(const QrState<T>& state, const Region& b, const View<T>* out) {
  Call call("Qr::solve", {state.operand(), {"B", &b}, {"X", region_of(out), true}});
  check_system(call, {state.rows(), state.cols()}, b, region_of(out));
  return deliver_checked(call, solve_factored(call, state, b), "the solution", out, state.distribution());
}

}  // namespace
}  // namespace detail

template <Scalar T>
Matrix<T> Qr<T>::solve(const View<const T>& b) const {
  return detail::solve_factored<T>(state(), b.region(), nullptr);
}

template <Scalar T>
void Qr<T>::solve(const View<const T>& b, const View<T>& x) const {
  detail::solve_factored(state(), b.region(), &x);
}

// Pivots that were chosen among columns of like size serve as they are, if they reveal the rank.
template <Scalar T>
Index Qr<T>::rank(std::optional<double> tolerance) const {
  using namespace detail;
  Call call("Qr::rank", {state().operand()}, Digest().add(tolerance));
  Graph& graph = call.graph();
  check_tolerance(call, tolerance);
  if (const auto& a = state().kept; a && state().tiny_rows) {
    const Tiled<T> b = allocate_beside(graph, *a, 1);
    generate(graph, b, uniform<T>(scramble(8)));
    return solve_anew(call, *a, b, {.method = SolveMethod::pivoted, .rank_tolerance = tolerance, .refine = false})
        .findings.rank;
  }
  const double cut = tolerance.value_or(rank_tolerance({rows(), cols()}, type_of<T>, precision_of(report().tf32)));
  const Equilibrated<T> triangle(graph, state().factors.r());
  if (!state().factors.permutation().empty() && are_alike(triangle.exponents)) {
    if (const auto revealed = reveal_rank(graph, triangle, cut)) return revealed->count;
  }
  const Tiled<T> r = clone(graph, triangle.r, {.part = detail::triangle(Uplo::upper)});
  return AnyRank<T>(call, r, state().distribution(), RowScaling::never, cut).rank().count;
}

#define INSTANTIATE(T)                                                    \
  template Matrix<T> Qr<T>::solve(const View<const T>&) const;            \
  template void Qr<T>::solve(const View<const T>&, const View<T>&) const; \
  template Index Qr<T>::rank(std::optional<double>) const;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
