#include "algorithms/solve/triangles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "algorithms/blas/products.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/generators.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/context/floating_point.hpp"

namespace tegula::detail {
namespace {

[[noreturn]] void refuse_indefinite(const Call& call, Index pivot) {
  throw NotPositiveDefinite(fmt::format("{}: {} is not positive definite: pivot {} (counting from 0) is not positive",
                                        call.routine(), call.factored, pivot),
                            pivot);
}

}  // namespace

// The backward error is about the growth times epsilon, and an error of n epsilon is to be expected anyway.
void expect_stable(const Call& call, double growth, Index order) {
  if (growth <= 100 * static_cast<double>(order)) return;
  throw Unstable(
      fmt::format("{}: LU is unstable for this matrix: its entries grow by a factor of {:.2g}. The method qr "
                  "is not affected",
                  call.routine(), growth));
}

template <Scalar T>
Triangles<T> Triangles<T>::by_cholesky(Call& call, Uplo uplo, const Tiled<T>& a, Equilibration scaling,
                                       Precision precision) {
  if (const auto failed = factor_cholesky(call.graph(), uplo, a, precision)) refuse_indefinite(call, *failed);
  return {call, uplo, a, std::move(scaling)};
}

template <Scalar T>
Triangles<T> Triangles<T>::by_lu(Call& call, const Tiled<T>& a, Equilibration scaling, const LuPlan& how) {
  return {call, a, factor_lu(call.graph(), a, how), std::move(scaling), how.allow_singular};
}

template <Scalar T>
Triangles<T>::Triangles(Call& call, Uplo uplo, const Tiled<T>& packed, Equilibration scaling)
    : packed_(packed), scaling_(std::move(scaling)), hermitian_(uplo), pivots_(diagonal(call.graph(), packed)) {
  const auto failed = std::ranges::find_if(pivots_, [](T x) { return std::real(x) <= 0 || std::imag(x) != 0; });
  if (failed != pivots_.end()) refuse_indefinite(call, failed - pivots_.begin());
}

// A subnormal pivot counts as zero: it is far below the rounding errors of a column whose size is in the safe range.
template <Scalar T>
Triangles<T>::Triangles(Call& call, const Tiled<T>& packed, std::vector<Index> swaps, Equilibration scaling,
                        bool allow_singular)
    : packed_(packed), scaling_(std::move(scaling)), swaps_(std::move(swaps)), pivots_(diagonal(call.graph(), packed)) {
  const auto failed = std::ranges::find_if_not(pivots_, [](T x) { return std::isnormal(std::abs(x)); });
  if (failed == pivots_.end()) return;
  zero_pivot_ = failed - pivots_.begin();
  if (allow_singular && is_finite(*failed)) return;
  expect_stable(call, growth(call.graph(), failed - pivots_.begin() + 1), packed.rows());
  refuse_zero_pivot(call, failed - pivots_.begin());
}

template <Scalar T>
LogDeterminant<T> Triangles<T>::log_determinant() const {
  if (zero_pivot_) return {0, -HUGE_VAL};
  const DefaultFloatingPoint modes;
  // The binary exponents are summed apart, so that their size costs the rest no digits.
  Index exponent = 0;
  for (const Exponents* side : {&scaling_.rows, &scaling_.cols})
    exponent -= std::accumulate(side->begin(), side->end(), Index{0});
  const int power = hermitian_ ? 2 : 1;
  std::complex<double> sign = 1;
  double logarithm = 0;
  for (const std::complex<double> pivot : pivots_) {
    int bits = 0;
    logarithm += power * std::log(std::frexp(std::abs(pivot), &bits) * 2);
    exponent += Index{power} * (bits - 1);
    sign *= pivot / std::abs(pivot);
  }
  for (Index i = 0; const Index other : swaps_) sign = other == i++ ? sign : -sign;
  sign /= std::abs(sign);
  return {from_parts<T>(Real<T>(sign.real()), Real<T>(sign.imag())),
          logarithm + (static_cast<double>(exponent) * std::numbers::ln2)};
}

template <Scalar T>
TriangularAction Triangles<T>::action(Uplo which, Op op) const {
  if (!hermitian_) return {Side::left, which, op, which == Uplo::lower ? Diagonal::unit : Diagonal::stored};
  return {Side::left, *hermitian_, (which == *hermitian_) == (op == Op::none) ? Op::none : Op::adjoint};
}

template <Scalar T>
void Triangles<T>::substitute(Graph& graph, Op op, const Tiled<T>& c) const {
  if (op == Op::none) permute(graph, Lines::rows, permutation(), c);
  solve_triangular(graph, action(op == Op::none ? Uplo::lower : Uplo::upper, op), packed_, c);
  solve_triangular(graph, action(op == Op::none ? Uplo::upper : Uplo::lower, op), packed_, c);
  if (op != Op::none) permute(graph, Lines::rows, detail::inverse(permutation()), c);
}

// A^T X = C is A^H conj(X) = conj(C).
template <Scalar T>
void Triangles<T>::solve(Graph& graph, Op op, const Tiled<T>& c) const {
  if (is_complex<T> && op == Op::transpose) {
    const Tiled<T> conjugated = clone(graph, c, {.conjugate = true});
    solve(graph, Op::adjoint, conjugated);
    return copy(graph, conjugated, c, {.conjugate = true});
  }
  const bool plain = op == Op::none;
  const Exponents undo = scale_equations(graph, c, plain ? scaling_.rows : scaling_.cols);
  substitute(graph, plain ? op : Op::adjoint, c);
  scale(graph, c, plain ? scaling_.cols : scaling_.rows, undo);
}

// L^-1 is lower triangular, and of a Hermitian inverse one triangle is enough.
template <Scalar T>
Tiled<T> Triangles<T>::inverse(Graph& graph) const {
  const Part lower = triangle(Uplo::lower);
  Tiled<T> x = allocate<T>(graph, packed_.tiling());
  fill(graph, x, T{1});
  solve_triangular(graph, action(Uplo::lower, Op::none), packed_, x, lower);
  solve_triangular(graph, action(Uplo::upper, Op::none), packed_, x, hermitian_ ? lower : Part{});
  if (hermitian_) mirror_lower(graph, x);
  permute(graph, Lines::columns, detail::inverse(permutation()), x);
  scale(graph, x, scaling_.cols, scaling_.rows);
  return x;
}

template <Scalar T>
double Triangles<T>::growth(Graph& graph, Index rows) const {
  if (hermitian_) return 1;
  const Sizes now = largest_parts(graph, packed_.row_range(0, rows), Lines::columns, triangle(Uplo::upper));
  double most = 1;
  for (std::size_t j = 0; j < now.size(); ++j) most = std::max(most, now[j] > 0 ? now[j] / scaling_.sizes[j] : 0);
  return most;
}

// Neither norm depends on P. Each step is scaled as if the entries were near one.
template <Scalar T>
typename Triangles<T>::Health Triangles<T>::examine(Graph& graph) const {
  if (packed_.empty() || zero_pivot_) return {.rcond = zero_pivot_ ? 0.0 : 1.0};
  const int size = std::ilogb(std::ranges::max(scaling_.sizes));
  const NormEstimate norm(graph, packed_, [&](Op op, const Tiled<T>& x) {
    multiply_triangular(graph, action(op == Op::none ? Uplo::upper : Uplo::lower, op), packed_, x);
    multiply_triangular(graph, action(op == Op::none ? Uplo::lower : Uplo::upper, op), packed_, x);
    scale(graph, x, {}, {-size});
    return x;
  });
  const NormEstimate norm_of_inverse(graph, packed_, [&](Op op, const Tiled<T>& x) {
    solve_triangular(graph, action(op == Op::none ? Uplo::lower : Uplo::upper, op), packed_, x);
    solve_triangular(graph, action(op == Op::none ? Uplo::upper : Uplo::lower, op), packed_, x);
    scale(graph, x, {}, {size});
    return x;
  });
  const double grown = growth(graph, packed_.rows());
  const double largest = norm.get();
  return {std::ldexp(largest, size), reciprocal_condition(largest, norm_of_inverse.get()), grown};
}

// The rounding errors of the factors times x are independent, and about as large as the terms of L U x. Products with
// random vectors of the right sizes give those, and a solve gives what becomes of them.
template <Scalar T>
double Triangles<T>::likely_error(Graph& graph, Op op, const Tiled<T>& x) const {
  if (x.empty()) return 0;
  if (op != Op::none) op = Op::adjoint;
  const Uplo first = op == Op::none ? Uplo::upper : Uplo::lower;
  const Uplo second = op == Op::none ? Uplo::lower : Uplo::upper;
  const Permutation order = op == Op::none ? Permutation{} : permutation();
  const Exponents units =
      Exponents(static_cast<std::size_t>(x.rows())) + (op == Op::none ? scaling_.cols : permuted(scaling_.rows, order));
  const auto row_exponents = [&](const Tiled<T>& a) {
    Exponents exponents;
    for (const double size : largest_parts(graph, a, Lines::rows))
      exponents.push_back(size == 0 ? no_magnitude
                                    : (std::isinf(size) ? -no_magnitude : std::ilogb(size * std::numbers::sqrt2)));
    return exponents;
  };
  const Tiled<T> noise = allocate_beside(graph, packed_, 8);
  const auto draw = [&](const Exponents& sizes, int shift, std::uint64_t seed) {
    generate(graph, noise, uniform<T>(scramble(seed)));
    scale(graph, noise, sizes, Exponents(8, shift));
  };

  const Tiled<T> even = clone(graph, x);
  scale(graph, even, {}, normalising(largest_parts(graph, x, Lines::columns)));
  const Exponents sizes = permuted(row_exponents(even), order) + -units;
  const int largest = std::ranges::max(sizes);
  draw(sizes, -largest, 1);
  multiply_triangular(graph, action(first, op), packed_, noise);
  draw(row_exponents(noise), 0, 2);
  multiply_triangular(graph, action(second, op), packed_, noise);
  draw(row_exponents(noise), 0, 3);
  for (const Uplo which : {second, first}) solve_triangular(graph, action(which, op), packed_, noise);
  const int exponent = std::ranges::max(row_exponents(noise) + units);
  return std::ldexp(1.0, largest < no_magnitude / 2 ? exponent : exponent + largest);
}

template <Scalar T>
void Triangles<T>::expect_sound(const Call& call, const Health& health, double tolerance) const {
  if (packed_.empty()) return;
  if (zero_pivot_) refuse_zero_pivot(call, *zero_pivot_);
  expect_stable(call, health.growth, packed_.rows());
  expect_regular(call, packed_.shape(), health.rcond, tolerance);
}

#define INSTANTIATE(T) template class Triangles<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
