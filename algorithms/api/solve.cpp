// The routines of <tegula/solve.hpp>, and `pseudo_inverse`.
#include <tegula/solve.hpp>
#include <tegula/svd.hpp>

#include <fmt/format.h>

#include "algorithms/api/real_arithmetic.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/solve/condition.hpp"
#include "algorithms/solve/solver.hpp"

namespace tegula::detail {
namespace {

// With a real A, the components of B are right-hand sides of their own.
template <Scalar T>
Answer<T> answer_to(Call& call, const Problem<T>& problem) {
  if constexpr (is_complex<T>) {
    using R = Real<T>;
    Graph& graph = call.graph();
    if (const auto a = real_copy(call, problem.a)) {
      const Index count = problem.b.cols();
      const auto columns_of = [&](const Tiled<R>& both, Component component) {
        return component == Component::real ? both.col_range(0, count) : both.col_range(count, 2 * count);
      };
      std::vector components{Component::real};
      if (!is_real(graph, problem.b)) components.push_back(Component::imaginary);
      const Tiled<R> b = allocate_beside(graph, *a, count * std::ssize(components));
      for (const Component each : components) copy(graph, component_of(graph, each, problem.b), columns_of(b, each));
      const Answer<R> real = Solver<R>(call, {*a, problem.sizes, b, problem.options, problem.wanted}).solve();

      const Tiled<T> x = allocate<T>(graph, columns_of(real.x, Component::real).tiling());
      for (const Component each : components) {
        const Tiled<R> beside = allocate<R>(graph, x.tiling());
        copy(graph, columns_of(real.x, each), beside);
        put_component(graph, each, beside, x);
      }
      return {x, real.findings, real.method};
    }
  }
  return Solver<T>(call, problem).solve();
}

}  // namespace

template <Scalar T>
Solution<T> solve(const Input<T>& a, const View<const T>& b, const View<T>* out, const SolveOptions& options) {
  Call call("solve", {{"A", &a.region}, {"B", &b.region()}, {"X", region_of(out), true}},
            Digest().add(a.expendable, options.method, options.tile, options.grid, options.tf32, options.rank_tolerance,
                         options.refine));
  const auto [m, n] = shape_of(a.region);
  check_system(call, {m, n}, b.region(), region_of(out));
  check_tolerance(call, options.rank_tolerance);
  using enum SolveMethod;
  if (m != n && (options.method == lu || options.method == cholesky || options.method == SolveMethod::ldl ||
                 options.method == mixed))
    call.refuse(fmt::format(
        "A is {} x {}, but this method needs a square matrix. The methods qr, pivoted and svd do not", m, n));

  const Distribution wanted = working_distribution(a.region, options.tile);
  const Distribution layout = plan_solve(call, {m, n}, sizeof(T), wanted, options).distribution;
  const auto as_it_lies = in_place<T>(call, a.region, m < n ? transposed(layout) : layout);
  const Tiled<T> matrix = as_it_lies ? *as_it_lies : readable<T>(call, a.region);
  Norms sizes = check_input(call, matrix, {"A"});
  const Tiled<T> sides = load_right_hand_side(call, matrix, b.region());
  const Answer<T> answer = answer_to<T>(call, {matrix, std::move(sizes), sides, options, wanted});
  a.consume();
  Matrix<T> x = deliver_checked(call, answer.x, "the solution", out, layout);
  return {std::move(x), {answer.findings, call.finish(answer.method, layout)}};
}

// W is A or its adjoint, whichever is tall. The pseudo-inverse of W^H is the X of least norm with W^H X = I.
template <Scalar T>
Matrix<T> pseudo_inverse(const Input<T>& a, const View<T>* out, const RankOptions& options) {
  Call call("pseudo_inverse", {{"A", &a.region}, {"X", region_of(out), true}},
            Digest().add(a.expendable, options.rank_tolerance, options.tile, options.grid));
  Graph& graph = call.graph();
  const Shape shape = shape_of(a.region, Op::adjoint);
  if (out != nullptr) call.expect_shape("X", out->region(), shape);
  check_tolerance(call, options.rank_tolerance);
  const SvdSettings settings = choose_svd_settings(call, a.region, sizeof(T), options.tile, options.grid);
  const Distribution distribution = complete<T>(call, overridden({}, options.tile, options.grid), shape);
  const Tiled<T> w = working_matrix<T>(call, a, settings.op, settings.layout);
  const Norms sizes = check_input(call, w, {"A", settings.op != Op::none});
  a.consume();

  const Tiled<T> x = allocate<T>(graph, shape, distribution);
  if (!w.empty() && options.rank_tolerance) {
    PseudoInverse<T>(call, w, sizes, settings, *options.rank_tolerance).form(x);
  } else if (!w.empty()) {
    const Tiled<T> wide = allocate<T>(graph, {w.cols(), w.rows()}, transposed(w.distribution()));
    const Tiled<T> identity = allocate_beside(graph, wide, wide.rows());
    copy(graph, w, wide, transform_of(Op::adjoint));
    fill(graph, identity, T{1});
    const SolveOptions how{w.rows() == w.cols() ? SolveMethod::pivoted : SolveMethod::automatic};
    const Answer<T> answer = Solver<T>(call, {wide, largest_parts(graph, wide, Axis::columns), identity, how}).solve();
    copy(graph, answer.x, x, transform_of(settings.op == Op::none ? Op::adjoint : Op::none));
  }
  check_result(call, x, "the pseudo-inverse");
  if (out == nullptr) return Matrix<T>(own(x.tiles()));
  deliver(call, x, out, {});
  graph.wait();
  return {};
}

#define INSTANTIATE(T)                                                                                       \
  template Solution<T> solve<T>(const Input<T>&, const View<const T>&, const View<T>*, const SolveOptions&); \
  template Matrix<T> pseudo_inverse<T>(const Input<T>&, const View<T>*, const RankOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
