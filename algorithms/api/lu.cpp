// The routines of <tegula/lu.hpp>.
#include <tegula/lu.hpp>

#include <fmt/format.h>

#include "algorithms/api/elimination_state.hpp"
#include "algorithms/api/one_triangle.hpp"
#include "algorithms/api/real_arithmetic.hpp"
#include "algorithms/blas/products.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/generators.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/determinant.hpp"

namespace tegula {
namespace detail {
namespace {

/// The part L, U, or all, of the factors of A itself. With D the scaling of the rows of P A, they are D^-1 L D and
/// D^-1 U 2^-cols.
template <Scalar T>
Matrix<T> form_factors(const EliminationState<T>& state, std::string_view routine, Part::Kind kind,
                       const View<T>* out) {
  Call call(routine, {state.operand(), {"the view", region_of(out), true}});
  const Index k = std::min(state.rows(), state.cols());
  const Shape shape{kind == Part::Kind::upper ? k : state.rows(),
                    kind == Part::Kind::strictly_lower ? k : state.cols()};
  const Exponents rows = permuted(state.lu().scaling().rows, state.lu().permutation());
  const Exponents& cols = state.lu().scaling().cols;

  return produce(call, shape, out, state.distribution(), [&](const Tiled<T>& to) {
    Graph& graph = call.graph();
    copy(graph, state.lu().packed().block({0, shape.rows}, {0, shape.cols}), to, {.part = {kind}});
    if (kind != Part::Kind::upper) scale(graph, to.col_range(0, k), -rows, rows, {Part::Kind::strictly_lower});
    if (kind != Part::Kind::strictly_lower) scale(graph, to, -rows, -cols, {Part::Kind::upper});
    check_result(call, to, "a factor");
  });
}

/// About the norms of the rows of op(L U), from its products with a few small random vectors. Only for square factors.
template <Scalar T>
Norms norms_of_product(Graph& graph, const Tiled<T>& packed, Op op, int exponent) {
  constexpr Index samples = 4;
  const Tiled<T> noise = allocate_beside(graph, packed, samples);
  generate(graph, noise, uniform<T>(scramble(1)));
  scale(graph, noise, {}, Exponents(samples, exponent));
  std::array<TriangularAction, 2> steps{{{Side::left, Uplo::upper, op}, {Side::left, Uplo::lower, op, Diagonal::unit}}};
  if (op != Op::none) std::ranges::reverse(steps);
  for (const TriangularAction& step : steps) multiply_triangular(graph, step, packed, noise);
  return largest_parts(graph, noise, Axis::rows);
}

/// Scales packed factors in place, into those of A with its rows and columns equilibrated. The sizes of U will not do
/// for those of A, since they would hide any growth.
template <Scalar T>
Equilibration equilibrate_factors(Graph& graph, const Tiled<T>& packed, const Permutation& permutation) {
  const Part upper = triangle(Uplo::upper);
  const bool solves = packed.rows() == packed.cols();
  Exponents rows = solves ? normalising(norms_of_product(graph, packed, Op::none, -10)) : Exponents{};
  if (!far_apart(rows)) rows.clear();
  scale(graph, packed, rows, -rows, {Part::Kind::strictly_lower});
  scale(graph, packed, rows, {}, upper);
  Equilibration scaling = equilibrate_columns(graph, packed, largest_parts(graph, packed, Axis::columns, upper), upper);
  scaling.rows = permuted(rows, inverse(permutation));
  if (solves) scaling.sizes = norms_of_product(graph, packed, Op::adjoint, 0);
  return scaling;
}

template <Scalar T>
LuFactors<T> lu_factors_of(Call& call, const Tiled<T>& a, const Equilibration& scaling, const LuSettings& how) {
  if constexpr (is_complex<T>) {
    if (const auto real = real_copy(call, a)) {
      const auto factors = LuFactors<Real<T>>::of(call, *real, scaling, how);
      put_component(call.graph(), Component::real, *real, a);
      return {call, a, diagonal(call.graph(), a).get(), factors.swaps(), scaling, how.allow_singular};
    }
  }
  return LuFactors<T>::of(call, a, scaling, how);
}

}  // namespace

template <Scalar T>
Lu<T> lu(const Input<T>& a, const LuOptions& options) {
  Call call("lu", {{"A", &a.region}},
            Digest().add(a.expendable, options.tile, options.grid, options.tf32, options.equilibrate,
                         options.allow_singular));
  const Distribution wanted = wanted_distribution(a.region, options.tile, options.grid);
  call.expect_work<T>(flops::lu(shape_of(a.region)));
  const Tiled<T> work = working_matrix(call, a, complete<T>(call, wanted, shape_of(a.region)));
  const Norms sizes = check_input(call, work, {"A"});
  a.consume();
  const Equilibration scaling = options.equilibrate ? equilibrate_unless_even(call.graph(), work, sizes)
                                                    : equilibrate_columns(call.graph(), work, sizes);
  auto factors = lu_factors_of(call, work, scaling, {precision_of(options.tf32), options.allow_singular, true});
  factors.check_determinant(call.graph());
  return Lu<T>(std::make_shared<EliminationState<T>>(a, factors, call.finish("lu", work.distribution())));
}

template <Scalar T>
LogDeterminant<T> log_determinant(const Input<T>& a, const DeterminantOptions& options) {
  Call call("log_determinant", {{"A", &a.region}}, Digest().add(options.tile, options.grid));
  const Shape shape{a.region.rows, a.region.rows};
  call.expect_shape("A", a.region, shape);
  call.expect_work<T>(flops::lu(shape));
  const Distribution wanted = wanted_distribution(a.region, options.tile, options.grid);
  const Tiled<T> work = allocate<T>(call.graph(), shape, complete<T>(call, wanted, shape));
  const auto copy_of_a = [&] {
    load(call, a.region, work);
    return Tiled<T>(work);
  };
  const auto factor = [&](const Equilibration& scaling) {
    return lu_factors_of(call, work, scaling, {Precision::full, true, true});
  };
  const Norms sizes = check_input(call, copy_of_a(), {"A"});
  const LogDeterminant<T> determinant = determinant_in_best_scaling<T>(
      call.graph(), factor(equilibrate_unless_even(call.graph(), work, sizes)), copy_of_a, factor);
  call.finish("lu", work.distribution());
  a.consume();
  return determinant;
}

template <Scalar T>
Lu<T> lu_from_packed(const Input<T>& factors, const std::vector<Index>& pivots) {
  Call call("lu_from_packed", {{"the packed matrix", &factors.region}}, Digest().add(factors.expendable, pivots));
  const Shape shape = shape_of(factors.region);
  if (const Index k = std::min(shape.rows, shape.cols); std::ssize(pivots) != k)
    call.refuse(fmt::format("there are {} pivots, but there must be {}", pivots.size(), k));
  for (Index i = 0; const Index pivot : pivots) {
    if (pivot < i || pivot >= shape.rows)
      call.refuse(
          fmt::format("pivot {0} is {1}, but must be from {0} to {2} (counting from 0)", i, pivot, shape.rows - 1));
    ++i;
  }
  const Tiled<T> work = working_matrix(call, factors, complete<T>(call, working_distribution(factors.region), shape));
  check_input(call, work, {"the packed matrix"});
  factors.consume();
  const Equilibration scaling = equilibrate_factors(call.graph(), work, from_swaps(shape.rows, pivots));
  const LuFactors<T> taken(call, work, diagonal(call.graph(), work).get(), pivots, scaling);
  return Lu<T>(std::make_shared<EliminationState<T>>(factors, taken, call.finish("lu", work.distribution())));
}

}  // namespace detail

template <Scalar T>
Index Lu<T>::rows() const {
  return state_->rows();
}

template <Scalar T>
Index Lu<T>::cols() const {
  return state_->cols();
}

template <Scalar T>
const Report& Lu<T>::report() const {
  return state_->report;
}

template <Scalar T>
Matrix<T> Lu<T>::solve(const View<const T>& b, Op op) const {
  return state_->solve("Lu::solve", b.region(), nullptr, op);
}

template <Scalar T>
void Lu<T>::solve(const View<const T>& b, const View<T>& x, Op op) const {
  state_->solve("Lu::solve", b.region(), &x, op);
}

template <Scalar T>
Matrix<T> Lu<T>::inverse() const {
  return state_->inverse("Lu::inverse", nullptr);
}

template <Scalar T>
void Lu<T>::inverse(const View<T>& out) const {
  state_->inverse("Lu::inverse", &out);
}

template <Scalar T>
double Lu<T>::rcond() const {
  return state_->rcond("Lu::rcond");
}

template <Scalar T>
Matrix<T> Lu<T>::l() const {
  return detail::form_factors<T>(*state_, "Lu::l", detail::Part::Kind::strictly_lower, nullptr);
}

template <Scalar T>
void Lu<T>::l(const View<T>& out) const {
  detail::form_factors(*state_, "Lu::l", detail::Part::Kind::strictly_lower, &out);
}

template <Scalar T>
Matrix<T> Lu<T>::u() const {
  return detail::form_factors<T>(*state_, "Lu::u", detail::Part::Kind::upper, nullptr);
}

template <Scalar T>
void Lu<T>::u(const View<T>& out) const {
  detail::form_factors(*state_, "Lu::u", detail::Part::Kind::upper, &out);
}

template <Scalar T>
Matrix<T> Lu<T>::packed() const {
  return detail::form_factors<T>(*state_, "Lu::packed", detail::Part::Kind::all, nullptr);
}

template <Scalar T>
void Lu<T>::packed(const View<T>& out) const {
  detail::form_factors(*state_, "Lu::packed", detail::Part::Kind::all, &out);
}

template <Scalar T>
std::vector<Index> Lu<T>::permutation() const {
  return state_->lu().permutation();
}

template <Scalar T>
std::vector<Index> Lu<T>::pivots() const {
  return state_->lu().swaps();
}

template <Scalar T>
std::optional<Index> Lu<T>::zero_pivot() const {
  return state_->lu().zero_pivot();
}

template <Scalar T>
LogDeterminant<T> Lu<T>::log_determinant() const {
  state_->expect_square("Lu::log_determinant");
  return state_->lu().log_determinant();
}

template <Scalar T>
Matrix<T> Lu<T>::solve_l(const View<const T>& b, Op op) const {
  return detail::solve_lu_triangle<T>(*state_, Uplo::lower, b.region(), nullptr, op);
}

template <Scalar T>
void Lu<T>::solve_l(const View<const T>& b, const View<T>& x, Op op) const {
  detail::solve_lu_triangle<T>(*state_, Uplo::lower, b.region(), &x, op);
}

template <Scalar T>
Matrix<T> Lu<T>::solve_u(const View<const T>& b, Op op) const {
  return detail::solve_lu_triangle<T>(*state_, Uplo::upper, b.region(), nullptr, op);
}

template <Scalar T>
void Lu<T>::solve_u(const View<const T>& b, const View<T>& x, Op op) const {
  detail::solve_lu_triangle<T>(*state_, Uplo::upper, b.region(), &x, op);
}

#define INSTANTIATE(T)                                                                               \
  template class Lu<T>;                                                                              \
  template LogDeterminant<T> detail::log_determinant<T>(const Input<T>&, const DeterminantOptions&); \
  template Lu<T> detail::lu<T>(const Input<T>&, const LuOptions&);                                   \
  template Lu<T> detail::lu_from_packed<T>(const Input<T>&, const std::vector<Index>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
