#include "algorithms/solve/triangular_factors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/generators.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/context/floating_point.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
Exponents row_exponents(Graph& graph, const Tiled<T>& a) {
  Exponents exponents;
  for (const double size : largest_parts(graph, a, Axis::rows))
    exponents.push_back(size == 0 ? no_magnitude
                                  : (std::isinf(size) ? -no_magnitude : std::ilogb(size * std::numbers::sqrt2)));
  return exponents;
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
std::optional<Index> replace_zero_pivots(Graph& graph, const Tiled<T>& triangle, double size, double zero) {
  std::optional<Index> first;
  const auto tiny = static_cast<Real<T>>(size * std::numeric_limits<Real<T>>::epsilon() / 1024);
  for (Index k = -1; const T pivot : diagonal(graph, triangle).get()) {
    ++k;
    if (std::abs(pivot) >= std::max<double>(zero, std::numeric_limits<Real<T>>::min())) continue;
    fill(graph, triangle.block({k, k + 1}, {k, k + 1}), T{tiny});
    first = first.value_or(k);
  }
  return first;
}

template <Scalar T>
LogDeterminant<T> TriangularFactors<T>::product_of(const std::vector<T>& pivots, int power) const {
  const DefaultFloatingPoint modes;
  // The binary exponents are summed apart, so that their size costs the rest no digits.
  Index exponent = 0;
  for (const Exponents* side : {&scaling_.rows, &scaling_.cols})
    exponent -= std::accumulate(side->begin(), side->end(), Index{0});
  std::complex<double> sign = 1;
  double logarithm = 0;
  for (const std::complex<double> pivot : pivots) {
    int bits = 0;
    logarithm += power * std::log(std::frexp(std::abs(pivot), &bits) * 2);
    exponent += Index{power} * (bits - 1);
    sign *= pivot / std::abs(pivot);
  }
  sign /= std::abs(sign);
  return {from_parts<T>(Real<T>(sign.real()), Real<T>(sign.imag())),
          logarithm + (static_cast<double>(exponent) * std::numbers::ln2)};
}

template <Scalar T>
void TriangularFactors<T>::apply(Graph& graph, bool inverse, Uplo which, Op op, const Tiled<T>& c) const {
  if (inverse) return solve_triangular(graph, action(which, op), packed_, c);
  multiply_triangular(graph, action(which, op), packed_, c);
}

template <Scalar T>
void TriangularFactors<T>::substitute(Graph& graph, Op op, const Tiled<T>& c) const {
  permute(graph, Axis::rows, op == Op::none ? permutation() : column_permutation(), c);
  apply(graph, true, op == Op::none ? Uplo::lower : Uplo::upper, op, c);
  apply(graph, true, op == Op::none ? Uplo::upper : Uplo::lower, op, c);
  permute(graph, Axis::rows, detail::inverse(op == Op::none ? column_permutation() : permutation()), c);
}

// A^T X = C is A^H conj(X) = conj(C).
template <Scalar T>
void TriangularFactors<T>::solve(Graph& graph, Op op, const Tiled<T>& c) const {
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

// Neither norm depends on P or Q. Each step is scaled as if the entries were near one.
template <Scalar T>
typename TriangularFactors<T>::Health TriangularFactors<T>::examine(Graph& graph) const {
  if (packed_.empty() || zero_pivot()) return {.rcond = zero_pivot() ? 0.0 : 1.0};
  const int size = std::ilogb(std::ranges::max(scaling_.sizes));
  const NormEstimate norm(graph, packed_, [&](Op op, const Tiled<T>& x) {
    apply(graph, false, op == Op::none ? Uplo::upper : Uplo::lower, op, x);
    apply(graph, false, op == Op::none ? Uplo::lower : Uplo::upper, op, x);
    scale(graph, x, {}, {-size});
    return x;
  });
  const NormEstimate norm_of_inverse(graph, packed_, [&](Op op, const Tiled<T>& x) {
    apply(graph, true, op == Op::none ? Uplo::lower : Uplo::upper, op, x);
    apply(graph, true, op == Op::none ? Uplo::upper : Uplo::lower, op, x);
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
Exponents TriangularFactors<T>::errors_in(Graph& graph, Op op, const Exponents& sizes) const {
  const Uplo first = op == Op::none ? Uplo::upper : Uplo::lower;
  const Uplo second = op == Op::none ? Uplo::lower : Uplo::upper;
  const Tiled<T> noise = allocate_beside(graph, packed_, 8);
  const auto draw = [&](const Exponents& exponents, std::uint64_t seed) {
    generate(graph, noise, uniform<T>(scramble(seed)));
    scale(graph, noise, exponents, {});
  };
  draw(sizes, 1);
  apply(graph, false, first, op, noise);
  draw(row_exponents(graph, noise), 2);
  apply(graph, false, second, op, noise);
  draw(row_exponents(graph, noise), 3);
  for (const Uplo which : {second, first}) apply(graph, true, which, op, noise);
  return row_exponents(graph, noise);
}

template <Scalar T>
double TriangularFactors<T>::likely_error(Graph& graph, Op op, const Tiled<T>& x) const {
  if (x.empty()) return 0;
  if (op != Op::none) op = Op::adjoint;
  const Permutation order = op == Op::none ? column_permutation() : permutation();
  const auto count = static_cast<std::size_t>(x.rows());
  const Exponents units = Exponents(count) + permuted(op == Op::none ? scaling_.cols : scaling_.rows, order);
  const Tiled<T> even = clone(graph, x);
  scale(graph, even, {}, normalising(largest_parts(graph, x, Axis::columns)));
  const Exponents sizes = permuted(row_exponents(graph, even), order) + -units;
  const int largest = std::ranges::max(sizes);
  const int exponent = std::ranges::max(errors_in(graph, op, sizes + Exponents(count, -largest)) + units);
  return std::ldexp(1.0, largest < no_magnitude / 2 ? exponent : exponent + largest);
}

// By the power method. The matrix may be nearly cyclic, so the gain is that of two steps, after two that find the
// sizes. Those can span nearly the whole range of the type.
template <Scalar T>
double TriangularFactors<T>::determinant_error(Graph& graph) const {
  using Limits = std::numeric_limits<Real<T>>;
  constexpr int highest = Limits::max_exponent - (2 * Limits::digits);
  constexpr int lowest = Limits::min_exponent;
  if (zero_pivot()) return HUGE_VAL;
  Exponents sizes(static_cast<std::size_t>(packed_.rows()), lowest / 2);
  const auto step = [&] {
    sizes = errors_in(graph, Op::none, sizes);
    const int gain = std::min(std::ranges::max(sizes), Limits::max_exponent) - highest;
    for (int& size : sizes) size = std::clamp(size - gain, lowest, highest);
    return gain;
  };
  for (int count = 0; count < 2; ++count) step();
  const Exponents start = sizes;
  const int gain = step() + step();
  return std::ldexp(unit_roundoff<T>, (gain + std::ranges::max(sizes + -start)) / 2);
}

template <Scalar T>
void TriangularFactors<T>::expect_sound(const Call& call, const Health& health, double tolerance) const {
  if (packed_.empty()) return;
  if (const auto zero = zero_pivot()) refuse_zero_pivot(call, *zero);
  expect_stable(call, health.growth, packed_.rows());
  expect_regular(call, packed_.shape(), health.rcond, tolerance);
}

#define INSTANTIATE(T)                 \
  template class TriangularFactors<T>; \
  template std::optional<Index> replace_zero_pivots<T>(Graph&, const Tiled<T>&, double, double);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
