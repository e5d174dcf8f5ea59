// The routines of <tegula/svd.hpp>, other than `pseudo_inverse`.
#include <cmath>

#include <tegula/svd.hpp>

#include "algorithms/api/real_arithmetic.hpp"
#include "algorithms/krylov/options.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/solve/condition.hpp"
#include "algorithms/svd/jacobi.hpp"
#include "algorithms/svd/largest_triplets.hpp"
#include "algorithms/svd/options.hpp"
#include "algorithms/svd/pseudo_inverse.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// W, checked, and the sizes of its columns.
template <Scalar T>
std::pair<Tiled<T>, Norms> take_up(Call& call, const Input<T>& a, const SvdSettings& settings, bool spare = false) {
  const Tiled<T> w = working_matrix<T>(call, spare ? View<const T>(a.region) : a, settings.op, settings.layout);
  Norms sizes = check_input(call, w, {"A", settings.op != Op::none});
  a.consume();
  return {w, std::move(sizes)};
}

/// All of them, times a common factor.
template <Scalar T>
std::vector<Real<T>> relative_values(Call& call, const Input<T>& a, const RankOptions& options) {
  const SvdSettings settings = choose_svd_settings(call, a.region, sizeof(T), options.tile, options.grid);
  if constexpr (is_complex<T>) {
    if (auto copies =
            may_go_real(shape_of(a.region)) ? real_operands<Real<T>>(call, {{&a.region, {}}}) : std::nullopt) {
      std::vector<Real<T>> values = relative_values<Real<T>>(call, std::move(copies->front()), options);
      a.consume();
      return values;
    }
  }
  const auto [w, sizes] = take_up(call, a, settings);
  if (w.empty()) return {};
  call.expect_work<T>(flops::svd(w.shape(), settings.triangle.has_value(), 0, 0));
  return Decomposition<T>(call, w, sizes, settings, {.count = w.cols(), .scaled_values = true}).values();
}

template <Scalar T>
double tolerance_of(const Call& call, const Input<T>& a, const RankOptions& options) {
  check_tolerance(call, options.rank_tolerance);
  return options.rank_tolerance.value_or(rank_tolerance(shape_of(a.region), type_of<T>, Precision::full));
}

Digest digest_of(const RankOptions& options) {
  return Digest().add(options.rank_tolerance, options.tile, options.grid);
}

/// For arguments that have been checked.
template <Scalar T>
Svd<T> decompose(Call& call, const Input<T>& a, const View<T>* u, const View<T>* vh, const SvdOptions& options) {
  const SvdShapes shapes = shapes_of(call, options, shape_of(a.region));
  const bool jacobi = asks_for_jacobi(call, options);
  const SvdSettings settings = choose_svd_settings(call, a.region, sizeof(T), options.tile, options.grid, jacobi);
  const Distribution wanted = wanted_distribution(a.region, options.tile, options.grid);

  KrylovSvd<T> krylov(call, options, shape_of(a.region));
  std::string method = jacobi ? "jacobi" : "two-stage";
  const auto factor = [&](Shape shape, const View<T>* out, const auto& write) {
    return produce<T>(call, shape, out, complete<T>(call, wanted, shape), write);
  };
  const auto identity = [&](Shape shape, const View<T>* out) {
    return factor(shape, out, [&](const Tiled<T>& x) { fill(call.graph(), x, T{1}); });
  };
  const auto finish = [&](std::vector<Real<T>> values, int sweeps, Matrix<T> left, Matrix<T> right) -> Svd<T> {
    Report report = call.finish(method, settings.layout.distribution);
    report.sweeps = sweeps;
    report.krylov_steps = krylov.steps();
    return {{std::move(values), std::move(report)}, std::move(left), std::move(right)};
  };
  if (!jacobi && krylov.solve(a.region)) {
    check_values<T>(call, krylov.values());
    a.consume();
    method = "krylov";
    Matrix<T> right = factor(shapes.vh, vh, [&](const Tiled<T>& x) { krylov.form_vh(x); });
    return finish(krylov.values(), 0, factor(shapes.u, u, [&](const Tiled<T>& x) { krylov.form_u(x); }),
                  std::move(right));
  }

  // One factor is written while the other still needs the reflectors in W.
  const auto [w, sizes] = take_up(call, a, settings, call.aliased());
  if (shapes.count == 0) {
    Matrix<T> right = identity(shapes.vh, vh);
    return finish({}, 0, identity(shapes.u, u), std::move(right));
  }

  const bool wide = settings.op != Op::none;
  const cpu::Basis for_u = wide ? cpu::Basis::right : cpu::Basis::left;
  const cpu::Basis for_v = wide ? cpu::Basis::left : cpu::Basis::right;
  const auto factors_by = [&](auto found) {
    Matrix<T> right = shapes.vh.rows == 0 ? identity(shapes.vh, vh)
                                          : deliver(call, formed(call.graph(), found, for_v, shapes.vh.rows), vh,
                                                    complete<T>(call, wanted, shapes.vh), Op::adjoint);
    Matrix<T> left = shapes.u.cols == 0
                         ? identity(shapes.u, u)
                         : produce_beside<T>(call, found.rows_of(for_u), shapes.u.cols, u, settings.wanted,
                                             [&](const Tiled<T>& x) { found.form(for_u, x); });
    return finish(found.values(), found.sweeps(), std::move(left), std::move(right));
  };
  const SvdRequest request{.count = shapes.count,
                           .left = (wide ? shapes.vh : shapes.u).area() > 0,
                           .right = (wide ? shapes.u : shapes.vh).area() > 0,
                           .placement = options.placement,
                           .jacobi = options.jacobi};
  const Index left_count = wide ? shapes.vh.rows : shapes.u.cols;
  const Index right_count = wide ? shapes.u.cols : shapes.vh.rows;
  if (!jacobi) call.expect_work<T>(flops::svd(w.shape(), settings.triangle.has_value(), left_count, right_count));
  return jacobi ? factors_by(JacobiSvd<T>(call, w, sizes, settings, request))
                : factors_by(Decomposition<T>(call, w, sizes, settings, request));
}

template <std::floating_point R, class T = std::complex<R>>
std::optional<Svd<T>> decompose_if_real(Call& call, const Input<T>& a, const View<T>* u, const View<T>* vh,
                                        SvdOptions options) {
  if (!may_go_real(shape_of(a.region))) return std::nullopt;
  auto copies = real_operands<R>(call, {{&a.region, {}}, {options.start.region(), {}}});
  if (!copies) return std::nullopt;
  options.start = copies->back();
  const Svd<R> real = decompose<R>(call, std::move(copies->front()), nullptr, nullptr, options);
  a.consume();
  Matrix<T> left = complex_result(call, real.u(), u);
  Matrix<T> right = complex_result(call, real.vh(), vh);
  return Svd<T>({real.values(), call.finish_again(real.report())}, std::move(left), std::move(right));
}

}  // namespace

template <Scalar T>
Svd<T> svd(const Input<T>& a, const View<T>* u, const View<T>* vh, const SvdOptions& options) {
  if (options.u == Vectors::none) u = nullptr;
  if (options.vh == Vectors::none) vh = nullptr;
  Call call(
      "svd",
      {{"A", &a.region}, {"start", options.start.region()}, {"U", region_of(u), true}, {"Vh", region_of(vh), true}},
      digest_of(options).add(a.expendable));
  const SvdShapes shapes = shapes_of(call, options, shape_of(a.region));
  if (u != nullptr) call.expect_shape("U", u->region(), shapes.u);
  if (vh != nullptr) call.expect_shape("Vh", vh->region(), shapes.vh);
  if (overlap(call, region_of(u), region_of(vh))) call.refuse("U and Vh overlap");
  check_placement(call, options.placement);
  if constexpr (is_complex<T>) {
    check_krylov_options<T>(call, options, a.region.cols, Axis::rows);
    if (auto result = decompose_if_real<Real<T>>(call, a, u, vh, options)) return std::move(*result);
  }
  return decompose(call, a, u, vh, options);
}

template <Scalar T>
Index numerical_rank(const Input<T>& a, const RankOptions& options) {
  Call call("numerical_rank", {{"A", &a.region}}, digest_of(options).add(a.expendable));
  const double tolerance = tolerance_of(call, a, options);
  return count_above(relative_values(call, a, options), tolerance);
}

template <Scalar T>
double condition_number(const Input<T>& a) {
  Call call("condition_number", {{"A", &a.region}}, Digest().add(a.expendable));
  const std::vector<Real<T>> values = relative_values(call, a, {});
  if (values.empty()) return 1;
  return values.back() == 0 ? HUGE_VAL : static_cast<double>(values.front()) / values.back();
}

#define INSTANTIATE(T)                                                                        \
  template Svd<T> svd<T>(const Input<T>&, const View<T>*, const View<T>*, const SvdOptions&); \
  template Index numerical_rank<T>(const Input<T>&, const RankOptions&);                      \
  template double condition_number<T>(const Input<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
