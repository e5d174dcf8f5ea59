// The routines of <tegula/functions.hpp>. Each is a decomposition, and then a call of its own for the products.
#include <tegula/functions.hpp>

#include <fmt/format.h>

#include <tegula/eigh.hpp>
#include <tegula/svd.hpp>

#include "algorithms/blas/products.hpp"
#include "algorithms/eigh/tuning.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/stored.hpp"
#include "runtime/graph/user_code.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// op(X) diag(values) op(X)^H. It has half the flops, and is exactly Hermitian, if the values are real.
template <Scalar T>
Tiled<T> from_spectrum(Call& call, const OpView<T>& x, const std::vector<T>& values, const Distribution& wanted) {
  Graph& graph = call.graph();
  const Shape shape{x.rows(), x.rows()};
  const bool hermitian = std::ranges::all_of(values, [](T value) { return std::imag(value) == 0; });
  call.expect_work<T>(flops::product(shape.rows, shape.cols, std::ssize(values)) / (hermitian ? 2 : 1));
  const OpView<T> stretched{clone(graph, x.matrix), x.op};
  multiply_lines(graph, stretched.matrix, x.op == Op::none ? Axis::columns : Axis::rows, values);
  const Tiled<T> result = allocate<T>(graph, shape, complete<T>(call, wanted, shape));
  fill(graph, result);
  if (!hermitian) multiply<T>(graph, 1, stretched, x.adjoint(), 1, result);
  if (hermitian) {
    add_product_to_triangle<T>(graph, 1, stretched, x.adjoint(), Uplo::lower, result);
    mirror(graph, result, Uplo::lower);
  }
  return result;
}

template <Scalar T>
Matrix<T> hand_over(Call& call, const Tiled<T>& result, const View<T>* out) {
  return out == nullptr ? Matrix<T>(own(result.tiles())) : deliver(call, result, out, {});
}

/// That of two calls in a row.
Report joined(Report first, const Report& second) {
  first.stages.push_back({"products", second.seconds});
  first.seconds += second.seconds;
  for (const auto count : {&Report::cpu_tasks, &Report::cuda_tasks, &Report::messages, &Report::bytes_sent})
    first.*count += second.*count;
  for (const auto peak : {&Report::memory, &Report::most_memory}) first.*peak = std::max(first.*peak, second.*peak);
  return first;
}

/// Collective. The size of the terms whose rounding errors each eigenvalue has: the norm, or in a graded matrix the
/// diagonal, as the value's vector weighs it.
template <Scalar T>
Norms error_scales(Graph& graph, const Eigh<T>& pairs, std::vector<T> diagonal) {
  if (diagonal.empty()) return {};
  const double norm = std::max(-pairs.values().front(), pairs.values().back());
  if (pairs.report().method != "graded") return Norms(diagonal.size(), norm);
  double least = norm;
  for (T& x : diagonal) {
    if (std::real(x) != 0) least = std::min<double>(least, std::abs(std::real(x)));
    x = std::sqrt(std::abs(std::real(x)));
  }
  const Tiled<T> weighted = clone(graph, open<T>(pairs.vectors().region(), {}));
  multiply_lines(graph, weighted, Axis::rows, diagonal);
  Norms scales = norms(graph, weighted, NormKind::euclidean, Axis::columns).get();
  for (double& scale : scales) scale = std::min(std::max(scale * scale, tuning::level_width * least), norm);
  return scales;
}

/// Collective. f at each eigenvalue. Rounding errors that all have one sign, as in a matrix of equal entries, grow
/// faster than the others. So a value that they could explain is taken for zero too, if f has none there or at zero.
template <Scalar T>
std::vector<T> evaluate(Call& call, const std::vector<Real<T>>& values, const Norms& scales,
                        const ScalarFunction<T>& f) {
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const auto n = static_cast<double>(values.size());
  const double norm = values.empty() ? 0 : std::max(-values.front(), values.back());
  std::vector<T> results;
  collective_try(call.graph().ranks(), [&] {
    const UserCode marker;
    for (const Real<T> value : values) {
      const double scale = scales[results.size()];
      const bool lost = std::abs(value) <= epsilon * std::max(8.0, 1.5 * std::sqrt(n)) * scale;
      const bool in_doubt = lost || std::abs(value) <= 8 * epsilon * std::min(n * scale, std::sqrt(n) * norm);
      T& image = results.emplace_back(f(in_doubt ? 0 : value));
      if (is_finite(image)) {
        if (const T own = in_doubt && !lost ? f(value) : image; is_finite(own)) image = own;
        continue;
      }
      throw NumericalError(
          fmt::format("matrix_function: f is not finite at eigenvalue {} (counting from 0), which is {}",
                      results.size() - 1, in_doubt ? "zero to working precision" : fmt::format("{}", value)));
    }
  });
  return results;
}

}  // namespace

// With A = W S V^H, U is W V^H, and H is V S V^H or W S W^H.
template <Scalar T>
Polar<T> polar(const Input<T>& a, const View<T>* u, const View<T>* h, const PolarOptions& options) {
  const Shape shape = shape_of(a.region);
  const bool right = options.side == Side::right;
  const Index order = right ? shape.cols : shape.rows;
  {
    Call call("polar", {{"A", &a.region}, {"U", region_of(u), true}, {"H", region_of(h), true}},
              Digest().add(options.side));
    if (u != nullptr) call.expect_shape("U", u->region(), shape);
    if (h != nullptr) call.expect_shape("H", h->region(), {order, order});
    if (overlap(call, region_of(u), region_of(h))) call.refuse("U and H overlap");
  }
  const Svd<T> parts = svd<T>(a, nullptr, nullptr, {.tile = options.tile, .grid = options.grid});

  Call call(
      "polar",
      {{"W", &parts.u().region()}, {"Vh", &parts.vh().region()}, {"U", region_of(u), true}, {"H", region_of(h), true}});
  const Tiled<T> w = open<T>(parts.u().region(), {});
  const Tiled<T> vh = open<T>(parts.vh().region(), {});
  const Distribution wanted = wanted_distribution(a.region, options.tile, options.grid);
  const Tiled<T> unitary = allocate<T>(call.graph(), shape, complete<T>(call, wanted, shape));
  multiply<T>(call.graph(), 1, {w}, {vh}, 0, unitary);
  const Tiled<T> hermitian = from_spectrum<T>(call, right ? OpView<T>{vh, Op::adjoint} : OpView<T>{w},
                                              {parts.values().begin(), parts.values().end()}, wanted);
  check_result(call, hermitian, "H");
  Matrix<T> first = hand_over(call, unitary, u);
  Matrix<T> second = hand_over(call, hermitian, h);
  return {std::move(first), std::move(second), joined(parts.report(), call.finish({}, unitary.distribution()))};
}

template <Scalar T>
std::pair<Matrix<T>, Report> matrix_function(const Input<T>& h, const ScalarFunction<T>& f, const View<T>* out,
                                             const MatrixFunctionOptions& options) {
  const std::vector<T> entries = [&] {
    Call call("matrix_function", {{"A", &h.region}, {"X", region_of(out), true}}, {}, Call::Cost::one_pass);
    if (out != nullptr) call.expect_shape("X", out->region(), shape_of(h.region));
    return diagonal(call.graph(), Stored<T>(call, h.region, Access::read).tiles()).get();
  }();
  const Eigh<T> pairs = eigh<T>(
      h, {}, nullptr,
      {.uplo = options.uplo, .tile = options.tile, .grid = options.grid, .check_hermitian = options.check_hermitian});

  Call call("matrix_function", {{"the vectors", &pairs.vectors().region()}, {"X", region_of(out), true}});
  const std::vector<T> images = evaluate<T>(call, pairs.values(), error_scales(call.graph(), pairs, entries), f);
  const Tiled<T> result = from_spectrum<T>(call, {open<T>(pairs.vectors().region(), {})}, images,
                                           wanted_distribution(h.region, options.tile, options.grid));
  check_result(call, result, "the result");
  Matrix<T> x = hand_over(call, result, out);
  return {std::move(x), joined(pairs.report(), call.finish({}, result.distribution()))};
}

#define INSTANTIATE(T)                                                                                                \
  template Polar<T> polar<T>(const Input<T>&, const View<T>*, const View<T>*, const PolarOptions&);                   \
  template std::pair<Matrix<T>, Report> matrix_function<T>(const Input<T>&, const ScalarFunction<T>&, const View<T>*, \
                                                           const MatrixFunctionOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
