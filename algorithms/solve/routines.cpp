// The routines of <tegula/solve.hpp>, and `Qr::solve`.
#include <tegula/solve.hpp>

#include <fmt/core.h>

#include <limits>

#include "algorithms/basic/operands.hpp"
#include "algorithms/basic/range.hpp"
#include "algorithms/qr/state.hpp"
#include "algorithms/solve/balance.hpp"
#include "algorithms/solve/full_rank.hpp"
#include "runtime/scalars.hpp"

namespace tegula {
namespace detail {
namespace {

void check_shapes(const Call& call, Shape a, const Region& b, const Region* x) {
  if (b.rows != a.rows) call.refuse(fmt::format("A has {} rows, but B has {}", a.rows, b.rows));
  if (x != nullptr) call.expect_shape("X", *x, {a.cols, b.cols});
}

template <Scalar T>
double rank_tolerance(const Tiled<T>& factored, bool used_tf32) {
  return default_rank_tolerance(factored.shape(), std::numeric_limits<Real<T>>::epsilon(),
                                used_tf32 ? Precision::tf32 : Precision::full);
}

/// Collective. Waits.
bool has_used_tf32(Graph& graph) {
  Report so_far;
  graph.wait();
  graph.count(so_far);
  return so_far.tf32;
}

/// B, checked, in the top rows of a matrix with the rows of `like`.
template <Scalar T>
Tiled<T> load_right_hand_side(Call& call, const Tiled<T>& like, const Region& b) {
  const Tiled<T> c = allocate_beside(call.graph(), like, b.cols);
  load(call, b, c.row_range(0, b.rows));
  check_input(call, c.row_range(0, b.rows), {"B"});
  return c;
}

template <Scalar T>
Matrix<T> deliver_solution(Call& call, const Tiled<T>& x, const View<T>* out, const Distribution& distribution) {
  check_result(call, x, "the solution");
  return deliver(call, x, out, distribution);
}

/// With a wide A = Q R, the solution is that of R X = Q^H B, which takes the QR of R^H. The rows of R are not
/// scaled apart: a small one may be nothing but the rounding errors of the first QR.
template <Scalar T>
Tiled<T> solve_wide(Call& call, const QrFactors<T>& factors, const Tiled<T>& c, double tolerance) {
  Graph& graph = call.graph();
  const Tiled<T> r = allocate<T>(graph, factors.r().tiling());
  factors.form_r(call, r);
  const Shape shape{r.cols(), r.rows()};
  const QrPlan plan = plan_qr(call, shape, sizeof(T), r.distribution(), {.tile = r.distribution().tile});
  const Tiled<T> adjoint = allocate<T>(graph, shape, plan.distribution);
  copy(graph, r, adjoint, transform_of(Op::adjoint));
  const Sizes sizes = Measurement(graph, adjoint, Measure::largest_part, Lines::columns).get();
  const Exponents exponents = taming<T>(scales_of(sizes, Scaling::uniform));
  scale(graph, adjoint, {}, exponents);
  const QrFactors<T> second(graph, adjoint, exponents, plan);

  const Exponents tamed = taming<T>(Measurement(graph, c, Measure::largest_part, Lines::columns).get());
  scale(graph, c, {}, tamed);
  factors.apply(graph, Op::adjoint, c);
  scale(graph, c, {}, -tamed);
  const Tiled<T> x = allocate_beside(graph, adjoint, c.cols());
  copy(graph, c, x.row_range(0, c.rows()));
  FullRank<T>(call, second, tolerance, Scaling::uniform).minimum_norm(x);
  return x;
}

template <Scalar T>
Matrix<T> solve_factored(const QrState<T>& state, const Region& b, const View<T>* out) {
  Call call("Qr::solve", {state.operand(), {"B", &b}, {"X", region_of(out), true}});
  check_shapes(call, {state.rows(), state.cols()}, b, region_of(out));
  const Tiled<T> c = load_right_hand_side(call, state.factors.matrix(), b);
  const double tolerance = rank_tolerance(state.factors.matrix(), state.report.tf32);
  const Tiled<T> x = state.rows() < state.cols() ? solve_wide(call, state.factors, c, tolerance)
                                                 : FullRank<T>(call, state.factors, tolerance).least_squares(c);
  Matrix<T> result = deliver_solution(call, x, out, state.distribution());
  call.graph().wait();
  return result;
}

}  // namespace

// A wide matrix is solved through the QR of its adjoint.
template <Scalar T>
Solution<T> solve(const Input<T>& a, const View<const T>& b, const View<T>* out, const SolveOptions& options) {
  Call call(
      "solve", {{"A", &a.region}, {"B", &b.region()}, {"X", region_of(out), true}},
      Digest().add(a.expendable, options.method, options.tile, options.grid, options.tf32, options.rank_tolerance));
  Graph& graph = call.graph();
  check_shapes(call, shape_of(a.region), b.region(), region_of(out));
  if (!(options.rank_tolerance < 1))
    call.refuse(fmt::format("rank_tolerance is {}, but must be below 1", options.rank_tolerance));

  const bool wide = a.region.rows < a.region.cols;
  const Op op = wide ? Op::adjoint : Op::none;
  const Distribution has = wide ? transposed(a.region.distribution()) : a.region.distribution();
  const QrPlan plan = plan_qr(call, shape_of(a.region, op), sizeof(T), has,
                              {.tile = options.tile, .grid = options.grid, .tf32 = options.tf32});
  const Tiled<T> work = working_matrix(call, a, op, plan);
  const Sizes sizes = check_input(call, work, {"A", wide});
  const Tiled<T> c = load_right_hand_side(call, work, b.region());
  a.consume();

  Exponents exponents;
  if (work.rows() == work.cols()) {
    const Balance scaling = balance(graph, work, sizes);
    scale(graph, c, scaling.rows, {});
    exponents = scaling.cols;
  } else {
    exponents = taming<T>(sizes);
    scale(graph, work, {}, exponents);
  }
  const QrFactors<T> factors(graph, work, exponents, plan);
  const double tolerance =
      options.rank_tolerance >= 0 ? options.rank_tolerance : rank_tolerance(work, options.tf32 && has_used_tf32(graph));
  const FullRank<T> solver(call, factors, tolerance);
  if (wide) solver.minimum_norm(c);
  Matrix<T> x = deliver_solution(call, wide ? c : solver.least_squares(c), out, plan.distribution);
  return {std::move(x), {work.cols(), solver.rcond(), call.finish("qr", plan.distribution)}};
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

#define INSTANTIATE(T)                                                                                               \
  template Solution<T> detail::solve<T>(const Input<T>&, const View<const T>&, const View<T>*, const SolveOptions&); \
  template Matrix<T> Qr<T>::solve(const View<const T>&) const;                                                       \
  template void Qr<T>::solve(const View<const T>&, const View<T>&) const;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
