// The routines of <tegula/blas.hpp>.
#include <tegula/blas.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/safe_scaling.hpp"

namespace tegula::detail {
namespace {

/// A checked factor of a product. If all of it is tiny, it borrows a power of two from a large `alpha`, so that no
/// product underflows on the way to a result that does not.
template <Scalar T>
OpView<T> factor(Call& call, std::string_view name, const Region& a, Op op, T& alpha) {
  const Tiled<T> tiles = readable<T>(call, a);
  const Norms sizes = check_input(call, tiles, {name});
  const Exponents wanted = sizes.empty() ? Exponents{} : safe_scaling<T>({std::ranges::max(sizes)});
  const int exponent =
      wanted.empty() || alpha == T{0}
          ? 0
          : std::min(wanted[0], std::ilogb(std::max(std::abs(std::real(alpha)), std::abs(std::imag(alpha)))));
  if (exponent <= 0) return {tiles, op};

  alpha /= std::ldexp(Real<T>{1}, exponent);
  const Tiled<T> raised = clone(call.graph(), tiles);
  scale(call.graph(), raised, {}, Exponents(sizes.size(), exponent));
  return {raised, op};
}

Shape product_shape(const Call& call, const Region& a, const Region& b, const MultiplyOptions& options) {
  const Shape left = shape_of(a, options.op_a);
  const Shape right = shape_of(b, options.op_b);
  if (left.cols != right.rows) {
    call.refuse(fmt::format("op(A) is {} x {}, but op(B) is {} x {}", left.rows, left.cols, right.rows, right.cols));
  }
  return {left.rows, right.cols};
}

/// A BLAS multiplies by the reciprocal of a pivot. These powers of two, no larger than need be, make sure that it
/// exists.
template <Scalar T>
Exponents making_invertible(const Norms& pivots) {
  using Limits = std::numeric_limits<Real<T>>;
  Exponents exponents;
  for (const double pivot : pivots) {
    exponents.push_back(pivot < Limits::min() ? Limits::digits : (pivot > Limits::max() / 16 ? -4 : 0));
  }
  return std::ranges::count(exponents, 0) == std::ssize(exponents) ? Exponents{} : exponents;
}

Part read_part(Uplo uplo, Diagonal diagonal) {
  using enum Part::Kind;
  if (diagonal == Diagonal::unit) return {uplo == Uplo::upper ? strictly_upper : strictly_lower};
  return {uplo == Uplo::upper ? upper : lower};
}

}  // namespace

template <Scalar T>
Real<T> norm(const View<const T>& a, Norm which) {
  Call call("norm", {{"A", &a.region()}}, Digest().add(which));
  const bool copied = working_distribution(a.region()) != a.distribution();
  const bool flipped = !copied && is_transposed(a.region());
  const Shape stored = shape_of(a.region(), flipped ? Op::transpose : Op::none);
  const Tiled<T> tiles =
      copied ? readable<T>(call, a.region()) : open<T>(a.region(), complete<T>(call, a.distribution(), stored).tile);

  const bool sums = which == Norm::one || which == Norm::infinity;
  const Axis axis = sums && (which == Norm::infinity) != flipped ? Axis::rows : Axis::columns;
  const NormKind others = which == Norm::max ? NormKind::largest : NormKind::euclidean;
  double result = 0;
  for (const double size : norms(call.graph(), tiles, sums ? NormKind::sum : others, axis).get()) {
    reduce(which == Norm::frobenius ? Reduction::hypot : Reduction::max, {&size, 1}, {&result, 1});
  }
  if (result > std::numeric_limits<Real<T>>::max()) {
    check_input(call, tiles, {"A", flipped});
    throw NumericalError(fmt::format("norm: the result overflows the range of {}", name(type_of<T>)));
  }
  return static_cast<Real<T>>(result);
}

template <Scalar T>
void multiply(T alpha, const View<const T>& a, const View<const T>& b, T beta, const View<T>& c,
              const MultiplyOptions& options) {
  Call call("multiply", {{"A", &a.region()}, {"B", &b.region()}, {"C", &c.region(), true}},
            Digest().add(alpha, beta, options.op_a, options.op_b));
  if (!is_finite(alpha) || !is_finite(beta)) call.refuse("alpha and beta must be finite");
  const Shape shape = product_shape(call, a.region(), b.region(), options);
  call.expect_shape("C", c.region(), shape);
  const OpView<T> left = factor(call, "A", a.region(), options.op_a, alpha);
  const OpView<T> right = factor(call, "B", b.region(), options.op_b, alpha);

  const Distribution distribution = complete<T>(call, working_distribution(c.region()), shape);
  const auto direct = call.aliased() ? std::nullopt : in_place<T>(call, c.region(), distribution);
  const Tiled<T> sum = direct ? *direct : allocate<T>(call.graph(), shape, distribution);
  if (beta != T{0}) {
    if (!direct) load(call, c.region(), sum);
    check_input(call, sum, {"C"});
  }
  call.expect_work<T>(flops::product(shape.rows, shape.cols, shape_of(a.region(), options.op_a).cols));
  multiply(call.graph(), alpha, left, right, beta, sum);
  check_result(call, sum, "the product");
  if (!direct) deliver(call, sum, &c, {});
  call.graph().wait();
}

template <Scalar T>
Matrix<T> multiply(const View<const T>& a, const View<const T>& b, const MultiplyOptions& options) {
  Call call("multiply", {{"A", &a.region()}, {"B", &b.region()}}, Digest().add(options.op_a, options.op_b));
  const Shape shape = product_shape(call, a.region(), b.region(), options);
  T alpha = 1;
  const OpView<T> left = factor(call, "A", a.region(), options.op_a, alpha);
  const OpView<T> right = factor(call, "B", b.region(), options.op_b, alpha);
  const Tiled<T> product = allocate<T>(call.graph(), shape, complete<T>(call, working_distribution(a.region()), shape));
  call.expect_work<T>(flops::product(shape.rows, shape.cols, shape_of(a.region(), options.op_a).cols));
  multiply(call.graph(), alpha, left, right, T{0}, product);
  check_result(call, product, "the product");
  return Matrix<T>(own(product.tiles()));
}

template <Scalar T>
Matrix<T> solve_triangular(Uplo uplo, const View<const T>& a, const View<const T>& b, const View<T>* x,
                           const TriangularOptions& options) {
  Call call("solve_triangular", {{"A", &a.region()}, {"B", &b.region()}, {"X", region_of(x), true}},
            Digest().add(uplo, options.side, options.op, options.diagonal));
  Graph& graph = call.graph();
  const bool left = options.side == Side::left;
  const Shape shape = shape_of(b.region());
  const Index n = left ? shape.rows : shape.cols;
  call.expect_shape("A", a.region(), {n, n});
  if (x != nullptr) call.expect_shape("X", x->region(), shape);

  const Part part = read_part(uplo, options.diagonal);
  Tiled<T> triangle = readable<T>(call, a.region(), part);
  const Tiled<T> solution = allocate<T>(graph, shape, complete<T>(call, working_distribution(b.region()), shape));
  load(call, b.region(), solution);
  check_input(call, triangle, {"A"}, part);
  check_input(call, solution, {"B"});

  if (options.diagonal == Diagonal::stored) {
    const Norms pivots = largest_parts(graph, triangle, Axis::columns, {Part::Kind::diagonal_only});
    if (const auto zero = std::ranges::find(pivots, 0.0); zero != pivots.end()) {
      throw Singular(
          fmt::format("solve_triangular: A has a zero on its diagonal at {} (counting from 0)", zero - pivots.begin()),
          0, zero - pivots.begin());
    }
    if (const Exponents e = making_invertible<T>(pivots); !e.empty()) {  // Both sides of such an equation are scaled.
      const Tiled<T> scaled = clone(graph, triangle, {.part = part});
      const bool rows_are_equations = left == (options.op == Op::none);
      scale(graph, scaled, rows_are_equations ? e : Exponents{}, rows_are_equations ? Exponents{} : e);
      scale(graph, solution, left ? e : Exponents{}, left ? Exponents{} : e);
      triangle = scaled;
    }
  }
  call.expect_work<T>(flops::product(shape.rows, shape.cols, n) / 2);
  solve_triangular(graph, {options.side, uplo, options.op, options.diagonal}, triangle, solution);
  check_result(call, solution, "the solution");
  if (x == nullptr) return Matrix<T>(own(solution.tiles()));
  deliver(call, solution, x, {});
  graph.wait();
  return {};
}

#define INSTANTIATE(T)                                                                                                 \
  template Real<T> norm<T>(const View<const T>&, Norm);                                                                \
  template void multiply<T>(T, const View<const T>&, const View<const T>&, T, const View<T>&, const MultiplyOptions&); \
  template Matrix<T> multiply<T>(const View<const T>&, const View<const T>&, const MultiplyOptions&);                  \
  template Matrix<T> solve_triangular<T>(Uplo, const View<const T>&, const View<const T>&, const View<T>*,             \
                                         const TriangularOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
