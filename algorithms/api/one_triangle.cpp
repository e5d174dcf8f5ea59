#include "algorithms/api/one_triangle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/blas/any_pivots.hpp"
#include "algorithms/eigh/generalized.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"

namespace tegula::detail {
namespace {

/// The triangle is 2^-rows S 2^-cols, where S is what `action` makes of the entries.
template <Scalar T>
struct ScaledTriangle {
  Call::Operand operand;
  Tiled<T> entries;
  TriangularAction action;
  Exponents rows{};
  Exponents cols{};
};

/// Scaling by powers of two changes no bit of a substitution, unless something overflows or underflows. Nothing that
/// matters does if the exponents are small, and the columns of B, whose largest parts are given, are of middling size.
template <Scalar T>
bool solves_as_scaled(const ScaledTriangle<T>& t, const Norms& sizes) {
  constexpr int range = std::numeric_limits<Real<T>>::max_exponent;
  const auto is_small = [](int exponent) { return std::abs(exponent) <= range / 8; };
  const auto is_middling = [](double size) { return size == 0 || std::abs(std::ilogb(size)) <= range / 2; };
  if (t.rows.empty() && t.cols.empty()) return true;
  return std::ranges::all_of(t.rows, is_small) && std::ranges::all_of(t.cols, is_small) &&
         std::ranges::all_of(sizes, is_middling);
}

/// A copy that needs no scaling.
template <Scalar T>
ScaledTriangle<T> unscaled(Call& call, const ScaledTriangle<T>& t) {
  const Part part = read_part(t.action.uplo, t.action.diagonal);
  const Tiled<T> entries = clone(call.graph(), t.entries, {.part = part});
  const bool as_stored = t.action.op == Op::none;
  scale(call.graph(), entries, -(as_stored ? t.rows : t.cols), -(as_stored ? t.cols : t.rows), part);
  check_result(call, entries, "the factor", part);
  return {t.operand, entries, t.action};
}

// The transpose is the adjoint, between two conjugations.
template <Scalar T>
Matrix<T> solve_one(std::string_view routine, ScaledTriangle<T> t, const Region& b, const View<T>* x, Op op) {
  Call call(routine, {t.operand, {"B", &b}, {"X", region_of(x), true}}, Digest().add(op));
  Graph& graph = call.graph();
  const auto [m, n] = t.entries.shape();
  if (m != n) call.refuse(fmt::format("the factor is {} x {}, but must be square", m, n));
  check_system(call, {n, n}, b, region_of(x));
  Tiled<T> c = load_right_hand_side(call, t.entries, b);
  if (!solves_as_scaled(t, largest_parts(graph, c, Axis::columns))) t = unscaled(call, t);

  const bool plain = op == Op::none;
  const bool conjugates = is_complex<T> && op == Op::transpose;
  TriangularAction action = t.action;
  if (!plain) action.op = action.op == Op::none ? Op::adjoint : Op::none;
  call.expect_work<T>(flops::product(n, n, b.cols) / 2);
  if (conjugates) c = clone(graph, c, {.conjugate = true});
  scale(graph, c, plain ? t.rows : t.cols, {});
  solve_with_any_pivots(call, "the factor", action, t.entries, c);
  scale(graph, c, plain ? t.cols : t.rows, {});
  if (conjugates) c = clone(graph, c, {.conjugate = true});
  return deliver_checked(call, c, "the solution", x, t.entries.distribution());
}

}  // namespace

template <Scalar T>
Matrix<T> solve_cholesky_l(const EliminationState<T>& state, const Region& b, const View<T>* x, Op op) {
  const CholeskyFactor<T>& f = state.cholesky();
  const TriangularAction action{Side::left, f.uplo(), f.uplo() == Uplo::lower ? Op::none : Op::adjoint};
  return solve_one<T>("Cholesky::solve_l", {state.operand(), f.packed(), action, f.scaling().rows}, b, x, op);
}

template <Scalar T>
Matrix<T> solve_lu_triangle(const EliminationState<T>& state, Uplo uplo, const Region& b, const View<T>* x, Op op) {
  const LuFactors<T>& f = state.lu();
  const Index k = std::min(state.rows(), state.cols());
  const Exponents rows = permuted(f.scaling().rows, f.permutation());
  if (uplo == Uplo::upper) {
    const ScaledTriangle<T> u{state.operand(),
                              f.packed().row_range(0, k),
                              {Side::left, uplo, Op::none},
                              rows.empty() ? rows : slice(rows, {0, k}),
                              f.scaling().cols};
    return solve_one("Lu::solve_u", u, b, x, op);
  }
  const ScaledTriangle<T> l{
      state.operand(), f.packed().col_range(0, k), {Side::left, uplo, Op::none, Diagonal::unit}, rows, -rows};
  return solve_one("Lu::solve_l", l, b, x, op);
}

template <Scalar T>
Matrix<T> solve_qr_r(const QrState<T>& state, const Region& b, const View<T>* x, Op op) {
  const ScaledTriangle<T> r{
      state.operand(), state.factors.r(), {Side::left, Uplo::upper, Op::none}, {}, state.factors.exponents()};
  return solve_one("Qr::solve_r", r, b, x, op);
}

template <Scalar T>
Matrix<T> standard_form(const EliminationState<T>& state, const Region& a, Uplo uplo, const View<T>* out) {
  Call call("Cholesky::standard_form", {state.operand(), {"A", &a}, {"the view", region_of(out), true}},
            Digest().add(uplo));
  Graph& graph = call.graph();
  const Shape shape{state.rows(), state.rows()};
  call.expect_shape("A", a, shape);
  if (out != nullptr) call.expect_shape("the view", out->region(), shape);
  const Part lower = triangle(Uplo::lower);
  const Tiled<T> c = allocate<T>(graph, shape, complete<T>(call, working_distribution(a), shape));
  load(call, a, c, uplo == Uplo::upper ? Op::adjoint : Op::none, lower);
  Norms sizes = check_input(call, c, {"A", uplo == Uplo::upper}, lower);
  call.expect_work<T>(3 * flops::cholesky(shape.rows));
  int exponent = equilibrate_like(graph, c, sizes, state.cholesky().scaling().rows);
  exponent += reduce_to_standard(graph, c, sizes, state.cholesky());
  scale(graph, c, {}, Exponents(sizes.size(), -exponent), lower);
  mirror(graph, c, Uplo::lower);
  if (out != nullptr) return deliver_checked(call, c, "the standard form", out, {});
  check_result(call, c, "the standard form");
  return Matrix<T>(own(c.tiles()));
}

#define INSTANTIATE(T)                                                                                          \
  template Matrix<T> solve_cholesky_l<T>(const EliminationState<T>&, const Region&, const View<T>*, Op);        \
  template Matrix<T> solve_lu_triangle<T>(const EliminationState<T>&, Uplo, const Region&, const View<T>*, Op); \
  template Matrix<T> solve_qr_r<T>(const QrState<T>&, const Region&, const View<T>*, Op);                       \
  template Matrix<T> standard_form<T>(const EliminationState<T>&, const Region&, Uplo, const View<T>*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
