// The norms and products of <tegula/blas.hpp>.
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
OpView<T> factor(Call& call, std::string_view name, const Tiled<T>& tiles, Op op, T& alpha) {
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

/// Has `add(tiles)` write a part of C, which it `reads` or not: where C lies if that is possible. Waits.
template <Scalar T>
void update(Call& call, const View<T>& c, Part part, bool reads, const auto& add) {
  const Shape shape = shape_of(c.region());
  const Distribution distribution = complete<T>(call, working_distribution(c.region()), shape);
  const auto direct = call.aliased() ? std::nullopt : in_place<T>(call, c.region(), distribution);
  const Tiled<T> sum = direct ? *direct : allocate<T>(call.graph(), shape, distribution);
  if (!direct && (reads || part.kind != Part::Kind::all)) load(call, c.region(), sum);
  if (reads) check_input(call, sum, {"C"}, part);
  add(sum);
  check_result(call, sum, "the product", part);
  if (!direct) deliver(call, sum, &c, {});
  call.graph().wait();
}

Shape product_shape(const Call& call, const Region& a, const Region& b, const MultiplyOptions& options) {
  const Shape left = shape_of(a, options.op_a);
  const Shape right = shape_of(b, options.op_b);
  if (left.cols != right.rows) {
    call.refuse(fmt::format("op(A) is {} x {}, but op(B) is {} x {}", left.rows, left.cols, right.rows, right.cols));
  }
  return {left.rows, right.cols};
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
  const OpView<T> left = factor(call, "A", readable<T>(call, a.region()), options.op_a, alpha);
  const OpView<T> right = factor(call, "B", readable<T>(call, b.region()), options.op_b, alpha);
  call.expect_work<T>(flops::product(shape.rows, shape.cols, shape_of(a.region(), options.op_a).cols));
  update(call, c, {}, beta != T{0},
         [&](const Tiled<T>& sum) { multiply(call.graph(), alpha, left, right, beta, sum); });
}

template <Scalar T>
Matrix<T> multiply(const View<const T>& a, const View<const T>& b, const MultiplyOptions& options) {
  Call call("multiply", {{"A", &a.region()}, {"B", &b.region()}}, Digest().add(options.op_a, options.op_b));
  const Shape shape = product_shape(call, a.region(), b.region(), options);
  T alpha = 1;
  const OpView<T> left = factor(call, "A", readable<T>(call, a.region()), options.op_a, alpha);
  const OpView<T> right = factor(call, "B", readable<T>(call, b.region()), options.op_b, alpha);
  const Tiled<T> product = allocate<T>(call.graph(), shape, complete<T>(call, working_distribution(a.region()), shape));
  call.expect_work<T>(flops::product(shape.rows, shape.cols, shape_of(a.region(), options.op_a).cols));
  multiply(call.graph(), alpha, left, right, T{0}, product);
  check_result(call, product, "the product");
  return Matrix<T>(own(product.tiles()));
}

template <Scalar T>
void multiply_hermitian(T alpha, Uplo uplo, const View<const T>& a, const View<const T>& b, T beta, const View<T>& c,
                        const HermitianOptions& options) {
  Call call("multiply_hermitian", {{"A", &a.region()}, {"B", &b.region()}, {"C", &c.region(), true}},
            Digest().add(alpha, beta, uplo, options.side));
  if (!is_finite(alpha) || !is_finite(beta)) call.refuse("alpha and beta must be finite");
  const bool left = options.side == Side::left;
  const Index n = left ? b.rows() : b.cols();
  call.expect_shape("A", a.region(), {n, n});
  call.expect_shape("C", c.region(), shape_of(b.region()));
  const Tiled<T> whole = allocate<T>(call.graph(), {n, n}, complete<T>(call, working_distribution(a.region()), {n, n}));
  load(call, a.region(), whole, Op::none, triangle(uplo));
  check_input(call, whole, {"A"}, triangle(uplo));
  mirror(call.graph(), whole, uplo);
  const OpView<T> hermitian = factor(call, "A", whole, Op::none, alpha);
  const OpView<T> other = factor(call, "B", readable<T>(call, b.region()), Op::none, alpha);
  call.expect_work<T>(flops::product(b.rows(), b.cols(), n));
  update(call, c, {}, beta != T{0}, [&](const Tiled<T>& sum) {
    multiply(call.graph(), alpha, left ? hermitian : other, left ? other : hermitian, beta, sum);
  });
}

template <Scalar T>
void rank_update(T alpha, const View<const T>& a, const View<const T>* b, Real<T> beta, Uplo uplo, const View<T>& c,
                 Op op) {
  Call call(b == nullptr ? "rank_k_update" : "rank_2k_update",
            {{"A", &a.region()}, {"B", b == nullptr ? nullptr : &b->region()}, {"C", &c.region(), true}},
            Digest().add(alpha, beta, uplo, op));
  Graph& graph = call.graph();
  if (!is_finite(alpha) || !is_finite(beta)) call.refuse("alpha and beta must be finite");
  if (is_complex<T> && op == Op::transpose) call.refuse("a complex A is taken as it is or as its adjoint");
  const auto [n, k] = shape_of(a.region(), op);
  if (b != nullptr) call.expect_shape("B", b->region(), shape_of(a.region()));
  call.expect_shape("C", c.region(), {n, n});
  const Tiled<T> of_a = readable<T>(call, a.region());
  const OpView<T> x = factor(call, "A", of_a, op, alpha);
  const OpView<T> y =
      b == nullptr ? factor(call, "A", of_a, op, alpha) : factor(call, "B", readable<T>(call, b->region()), op, alpha);
  call.expect_work<T>(flops::product(n, n, k) / (b == nullptr ? 2 : 1));
  update(call, c, triangle(uplo), beta != 0, [&](const Tiled<T>& sum) {
    rescale<T>(graph, beta, sum, triangle(uplo), true);
    add_product_to_triangle(graph, alpha, x, y.adjoint(), uplo, sum);
    if (b != nullptr) add_product_to_triangle(graph, conjugate(alpha), y, x.adjoint(), uplo, sum);
  });
}

#define INSTANTIATE(T)                                                                                                 \
  template Real<T> norm<T>(const View<const T>&, Norm);                                                                \
  template void multiply<T>(T, const View<const T>&, const View<const T>&, T, const View<T>&, const MultiplyOptions&); \
  template Matrix<T> multiply<T>(const View<const T>&, const View<const T>&, const MultiplyOptions&);                  \
  template void multiply_hermitian<T>(T, Uplo, const View<const T>&, const View<const T>&, T, const View<T>&,          \
                                      const HermitianOptions&);                                                        \
  template void rank_update<T>(T, const View<const T>&, const View<const T>*, Real<T>, Uplo, const View<T>&, Op);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
