#include "algorithms/eigh/orthogonalizer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "algorithms/blas/products.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/eigh/generalized.hpp"
#include "algorithms/eigh/solvers.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

constexpr std::string_view if_nearly_singular =
    ". If B is only nearly singular, a b_tolerance (--b-tolerance) leaves out the directions in which it is that small";

/// Whether B - tolerance diag(B) is positive definite.
template <Scalar T>
bool exceeds(Graph& graph, const Tiled<T>& b, std::vector<T> diagonal, double tolerance) {
  const Tiled<T> shifted = clone(graph, b, {.part = triangle(Uplo::lower)});
  for (T& x : diagonal) x = std::real(x) * static_cast<Real<T>>(-tolerance);
  add_to_diagonal(graph, shifted, diagonal);
  return !factor_cholesky<T>(graph, {shifted}, Precision::full).get();
}

}  // namespace

template <Scalar T>
Orthogonalizer<T>::Orthogonalizer(Call& call, const Tiled<T>& b, std::optional<double> tolerance) {
  Graph& graph = call.graph();
  const Part lower = triangle(Uplo::lower);
  call.stage("cholesky");
  const Equilibration scaling = equilibrate_hermitian(graph, b, diagonal(graph, b).get(), lower);
  exponents_ = scaling.rows;
  const std::vector<T> entries = tolerance ? diagonal(graph, b).get() : std::vector<T>();
  try {
    if (!tolerance) factor(call, b, scaling);
    if (tolerance && exceeds(graph, b, entries, *tolerance)) factor(call, clone(graph, b, {.part = lower}), scaling);
  } catch (const NotPositiveDefinite& error) {
    if (!tolerance) throw NotPositiveDefinite(fmt::format("{}{}", error.what(), if_nearly_singular), error.pivot());
  } catch (const Singular& error) {
    if (!tolerance) throw Singular(fmt::format("{}{}", error.what(), if_nearly_singular), error.rcond());
  }
  if (tolerance && !cholesky_) truncate(call, b, entries, *tolerance);
}

template <Scalar T>
void Orthogonalizer<T>::factor(Call& call, const Tiled<T>& b, const Equilibration& scaling) {
  auto factors = PendingCholesky<T>(call.graph(), Uplo::lower, b, Precision::full).get(call, scaling);
  factors.expect_sound(call, factors.examine(call.graph()), singular_tolerance(b.rows(), type_of<T>, Precision::full));
  cholesky_ = std::move(factors);
}

// With S B S = V diag(values) V^H for the S that gives it a unit diagonal, W is S V diag(values)^-1/2.
template <Scalar T>
void Orthogonalizer<T>::truncate(Call& call, const Tiled<T>& b, const std::vector<T>& diagonal, double tolerance) {
  Graph& graph = call.graph();
  const Index n = b.rows();
  const Part lower = triangle(Uplo::lower);
  call.stage("directions of B");
  call.expect_work<T>(2 * flops::eigh(n, n));
  std::vector<T> s;
  for (const T x : diagonal) {
    unit_ = std::max<double>(unit_, std::real(x));
    s.push_back(x == T{} ? 1 : 1 / std::sqrt(std::abs(std::real(x))));
  }
  const auto refuse = [&](std::string_view evidence) {
    const Index pivot = factor_cholesky<T>(graph, {b}, Precision::full).get().value_or(n - 1);
    throw NotPositiveDefinite(fmt::format("{}: B is not positive semidefinite: scaled to a unit diagonal, it has {}",
                                          call.routine(), evidence),
                              pivot);
  };
  const Tiled<T> even = clone(graph, b, {.part = lower});
  for (const Axis axis : {Axis::rows, Axis::columns}) multiply_lines(graph, even, axis, s);
  const double largest = std::ranges::max(largest_parts(graph, even, Axis::columns, lower));
  if (largest > 4) refuse(fmt::format("an entry of {:.2g}", largest));

  TwoStageEigh<T> solver(Stages::unnamed(call), {even, 0, {0, n}, even.distribution()}, {});
  const std::vector<Real<T>> values = solver.values();
  const double rounding = singular_tolerance(n, type_of<T>, Precision::full) * values.back();
  if (values.front() < -std::max(tolerance, 8 * rounding))
    refuse(fmt::format("the eigenvalue {:.2g}, which is beyond the b_tolerance", values.front()));
  // The most negative value shows how much of the least ones is error.
  const double noise = std::max<double>(rounding, -values.front());
  const Index first = std::ranges::count_if(values, [&](double x) { return x < tolerance || x <= noise; });

  w_ = allocate_beside(graph, even, n - first);
  if (first == n) return;
  solver.narrow({first, n});
  solver.form(Stages::unnamed(call), w_);
  std::vector<Real<T>> roots(values.begin() + first, values.end());
  for (Real<T>& root : roots) root = std::sqrt(root);
  divide_columns(graph, w_, roots);
  multiply_lines(graph, w_, Axis::rows, s);
}

// The first entry is the square of the factor's, and none is under that square.
template <Scalar T>
double Orthogonalizer<T>::unit(Graph& graph) const {
  if (!cholesky_) return unit_;
  double unit = 0;
  for (const T x : diagonal(graph, cholesky_->packed()).get()) unit = std::max(unit, std::pow(std::real(x), 2.0));
  return unit;
}

template <Scalar T>
std::pair<Tiled<T>, int> Orthogonalizer<T>::standard_form(Graph& graph, const Tiled<T>& a, const Norms& sizes) const {
  if (cholesky_) return {a, reduce_to_standard(graph, a, sizes, *cholesky_)};
  const int exponent = scale_to_one(graph, a, sizes);
  const Tiled<T> whole = clone(graph, a, {.part = triangle(Uplo::lower)});
  mirror(graph, whole, Uplo::lower);
  const Tiled<T> stretched = allocate<T>(graph, w_.tiling());
  multiply<T>(graph, 1, {whole}, {w_}, 0, stretched);
  const Tiled<T> c = allocate<T>(graph, {order(), order()}, w_.distribution());
  fill(graph, c);
  add_product_to_triangle<T>(graph, 1, {w_, Op::adjoint}, {stretched}, Uplo::lower, c);
  return {c, exponent};
}

template <Scalar T>
void Orthogonalizer<T>::recover_vectors(Call& call, const Tiled<T>& x,
                                        const std::function<void(const Tiled<T>&)>& form) const {
  const Tiled<T> y = cholesky_ ? x : allocate<T>(call.graph(), {order(), x.cols()}, w_.distribution());
  form(y);
  call.stage("back through B");
  if (cholesky_) return solve_triangular(call.graph(), cholesky_->l(Op::adjoint), cholesky_->packed(), y);
  multiply<T>(call.graph(), 1, {w_}, {y}, 0, x);
}

#define INSTANTIATE(T) template class Orthogonalizer<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
