// The routines of <tegula/solve.hpp>, and `Qr::solve` and `Qr::rank`.
#include <tegula/solve.hpp>

#include <fmt/core.h>

#include "algorithms/basic/condition.hpp"
#include "algorithms/basic/finite.hpp"
#include "algorithms/basic/operands.hpp"
#include "algorithms/basic/range.hpp"
#include "algorithms/qr/state.hpp"
#include "algorithms/solve/any_rank.hpp"
#include "algorithms/solve/system.hpp"

namespace tegula {
namespace detail {
namespace {

/// The R of A P, factored again with its columns equilibrated.
template <Scalar T>
AnyRank<T> any_rank_of(Call& call, const QrState<T>& state, double tolerance) {
  const Tiled<T> r = allocate<T>(call.graph(), state.factors.r().tiling());
  state.factors.form_r(call, r);
  return {call, {r}, {.distribution = state.distribution()}, RowScaling::never, tolerance};
}

template <Scalar T>
Tiled<T> solve_factored(Call& call, const QrState<T>& state, const Tiled<T>& c) {
  Graph& graph = call.graph();
  const Shape shape{state.rows(), state.cols()};
  const Precision updates = precision_of(state.report.tf32);
  const bool pivoted = !state.factors.permutation().empty();
  const double tolerance = shape.rows == shape.cols && !pivoted ? singular_tolerance(shape.rows, type_of<T>, updates)
                                                                : rank_tolerance(shape, type_of<T>, updates);
  if (shape.rows >= shape.cols) {
    const FullRank<T> solver(graph, state.factors);
    const double rcond = solver.rcond();
    if (!pivoted) expect_regular(call, shape, rcond, tolerance);
    if (rcond > tolerance) return solver.least_squares(c);
  }

  const AnyRank<T> solver = any_rank_of(call, state, tolerance);
  if (!pivoted && solver.rank().count < shape.rows) expect_regular(call, shape, 0, tolerance);
  const Exponents undo = scale_equations(graph, c, {});
  state.factors.apply(graph, Op::adjoint, c);
  scale(graph, c, {}, undo);
  check_result(call, c, "the norm of B");
  const Tiled<T> x = solver.solve(c.row_range(0, state.factors.r().rows()));
  permute(graph, Lines::rows, inverse(state.factors.permutation()), x);
  return x;
}

template <Scalar T>
Matrix<T> solve_factored(const QrState<T>& state, const Region& b, const View<T>* out) {
  Call call("Qr::solve", {state.operand(), {"B", &b}, {"X", region_of(out), true}});
  check_system(call, {state.rows(), state.cols()}, b, region_of(out));
  const Tiled<T> x = solve_factored(call, state, load_right_hand_side(call, state.factors.matrix(), b));
  return deliver_checked(call, x, "the solution", out, state.distribution());
}

}  // namespace

template <Scalar T>
Solution<T> solve(const Input<T>& a, const View<const T>& b, const View<T>* out, const SolveOptions& options) {
  Call call(
      "solve", {{"A", &a.region}, {"B", &b.region()}, {"X", region_of(out), true}},
      Digest().add(a.expendable, options.method, options.tile, options.grid, options.tf32, options.rank_tolerance));
  check_system(call, shape_of(a.region), b.region(), region_of(out));
  check_tolerance(call, options.rank_tolerance);
  const Answer<T> answer = System<T>(call, a, b.region(), options).solve();
  a.consume();
  Matrix<T> x = deliver_checked(call, answer.x, "the solution", out, answer.distribution);
  return {std::move(x), {answer.findings, call.finish(answer.method, answer.distribution)}};
}

}  // namespace detail

template <Scalar T>
Matrix<T> Qr<T>::solve(const View<const T>& b) const {
  return detail::solve_factored<T>(state(), b.region(), nullptr);
}

template <Scalar T>
void Qr<T>::solve(const View<const T>& b, const View<T>& x) const {
  detail::solve_factored(state(), b.region(), &x);
}

// Pivots that were chosen among columns of like size serve as they are.
template <Scalar T>
Index Qr<T>::rank(std::optional<double> tolerance) const {
  using namespace detail;
  Call call("Qr::rank", {state().operand()}, Digest().add(tolerance));
  check_tolerance(call, tolerance);
  const double cut = tolerance.value_or(rank_tolerance({rows(), cols()}, type_of<T>, precision_of(report().tf32)));
  if (!state().factors.permutation().empty()) {
    const Equilibrated<T> triangle(call.graph(), state().factors.r());
    if (are_alike(triangle.exponents)) return reveal_rank(call, triangle, cut).count;
  }
  const Factor<T> r{state().factors.r(), Op::none, triangle(Uplo::upper)};
  return AnyRank<T>(call, r, {.distribution = state().distribution()}, RowScaling::never, cut).rank().count;
}

#define INSTANTIATE(T)                                                                                               \
  template Solution<T> detail::solve<T>(const Input<T>&, const View<const T>&, const View<T>*, const SolveOptions&); \
  template Matrix<T> Qr<T>::solve(const View<const T>&) const;                                                       \
  template void Qr<T>::solve(const View<const T>&, const View<T>&) const;                                            \
  template Index Qr<T>::rank(std::optional<double>) const;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
