// The routines of <tegula/blas.hpp> that take a triangle.
#include <tegula/blas.hpp>

#include "algorithms/blas/any_pivots.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// Checks the shapes and the entries. Returns A, and a copy of B.
template <Scalar T>
std::pair<Tiled<T>, Tiled<T>> triangle_and_copy(Call& call, TriangularAction action, const Region& a, const Region& b,
                                                const View<T>* x) {
  const Shape shape = shape_of(b);
  const Index n = action.side == Side::left ? shape.rows : shape.cols;
  call.expect_shape("A", a, {n, n});
  if (x != nullptr) call.expect_shape("X", x->region(), shape);
  const Part part = read_part(action.uplo, action.diagonal);
  const Tiled<T> triangle = readable<T>(call, a, part);
  const Tiled<T> copied = allocate<T>(call.graph(), shape, complete<T>(call, working_distribution(b), shape));
  load(call, b, copied);
  check_input(call, triangle, {"A"}, part);
  check_input(call, copied, {"B"});
  call.expect_work<T>(flops::product(shape.rows, shape.cols, n) / 2);
  return {triangle, copied};
}

/// For a result in a matrix of its own.
template <Scalar T>
Matrix<T> hand_over(Call& call, const Tiled<T>& result, std::string_view what, const View<T>* x) {
  if (x != nullptr) return deliver_checked(call, result, what, x, {});
  check_result(call, result, what);
  return Matrix<T>(own(result.tiles()));
}

}  // namespace

template <Scalar T>
Matrix<T> solve_triangular(Uplo uplo, const View<const T>& a, const View<const T>& b, const View<T>* x,
                           const TriangularOptions& options) {
  Call call("solve_triangular", {{"A", &a.region()}, {"B", &b.region()}, {"X", region_of(x), true}},
            Digest().add(uplo, options.side, options.op, options.diagonal));
  const TriangularAction action{options.side, uplo, options.op, options.diagonal};
  const auto [triangle, solution] = triangle_and_copy(call, action, a.region(), b.region(), x);
  solve_with_any_pivots(call, "A", action, triangle, solution);
  return hand_over(call, solution, "the solution", x);
}

template <Scalar T>
Matrix<T> multiply_triangular(Uplo uplo, const View<const T>& a, const View<const T>& b, const View<T>* x,
                              const TriangularOptions& options) {
  Call call("multiply_triangular", {{"A", &a.region()}, {"B", &b.region()}, {"X", region_of(x), true}},
            Digest().add(uplo, options.side, options.op, options.diagonal));
  const TriangularAction action{options.side, uplo, options.op, options.diagonal};
  const auto [triangle, product] = triangle_and_copy(call, action, a.region(), b.region(), x);
  multiply_triangular(call.graph(), action, triangle, product);
  return hand_over(call, product, "the product", x);
}

template <Scalar T>
Matrix<T> invert_triangular(Uplo uplo, const View<const T>& a, const View<T>* x, Diagonal diagonal) {
  Call call("invert_triangular", {{"A", &a.region()}, {"X", region_of(x), true}}, Digest().add(uplo, diagonal));
  const Shape shape{a.rows(), a.rows()};
  call.expect_shape("A", a.region(), shape);
  if (x != nullptr) call.expect_shape("X", x->region(), shape);
  const Tiled<T> given = readable<T>(call, a.region(), read_part(uplo, diagonal));
  check_input(call, given, {"A"}, read_part(uplo, diagonal));
  const Tiled<T> inverse = allocate<T>(call.graph(), shape, complete<T>(call, working_distribution(a.region()), shape));
  fill(call.graph(), inverse, T{1});
  call.expect_work<T>(flops::cholesky(a.rows()));
  solve_with_any_pivots(call, "A", {Side::left, uplo, Op::none, diagonal}, given, inverse, triangle(uplo));
  return hand_over(call, inverse, "the inverse", x);
}

#define INSTANTIATE(T)                                                                                        \
  template Matrix<T> solve_triangular<T>(Uplo, const View<const T>&, const View<const T>&, const View<T>*,    \
                                         const TriangularOptions&);                                           \
  template Matrix<T> multiply_triangular<T>(Uplo, const View<const T>&, const View<const T>&, const View<T>*, \
                                            const TriangularOptions&);                                        \
  template Matrix<T> invert_triangular<T>(Uplo, const View<const T>&, const View<T>*, Diagonal);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
