// LAPACK's test ratios, in the one-norm. All of these are collective.
//
// The operands are first scaled by powers of two to entries of about one. That changes no ratio, and nothing can then
// overflow, or underflow enough to matter. It is also why they are taken by value.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <tegula/blas.hpp>
#include <tegula/generate.hpp>

#include "tools/cli/summary.hpp"

namespace tegula::cli {

/// The e for which the largest modulus lies in [2^(e-1), 2^e). For zeros it is less than for any other matrix.
template <Scalar T>
int magnitude(const Matrix<T>& a) {
  using Limits = std::numeric_limits<Real<T>>;
  try {
    const Real<T> largest = norm(a, Norm::max);
    return largest == 0 ? Limits::min_exponent - Limits::digits : std::ilogb(largest) + 1;
  } catch (const NumericalError&) {  // The modulus of a finite complex number can overflow.
    return Limits::max_exponent + 1;
  }
}

/// A *= 2^exponent, in steps that are themselves representable.
template <Scalar T>
void scale(Matrix<T>& a, int exponent) {
  constexpr int longest_step = -std::numeric_limits<Real<T>>::min_exponent;
  while (exponent != 0) {
    const int step = std::clamp(exponent, -longest_step, longest_step);
    // A product over an empty inner dimension leaves only beta A.
    multiply(T{0}, a.block(0, 0, a.rows(), 0), a.block(0, 0, 0, a.cols()), T{std::ldexp(Real<T>{1}, step)}, a.view());
    exponent -= step;
  }
}

template <Scalar T>
double one_norm(const Matrix<T>& a) {
  return norm(a, Norm::one);
}

/// error / (size reference eps). Past 10,000, the size counts as 100 sqrt(size): rounding errors add up no faster, and
/// a tall f32 problem would otherwise pass with any answer.
template <Scalar T>
double ratio(double error, double reference, Index size) {
  if (error == 0) return 0;
  constexpr double eps = std::numeric_limits<Real<T>>::epsilon() / 2;
  const auto count = static_cast<double>(size);
  return error / (std::min(count, 100 * std::sqrt(count)) * reference * eps);
}

/// |A - Q R| / (max(m, n) |A| eps).
template <Scalar T>
Residual reconstruction(Matrix<T> a, const Matrix<T>& q, Matrix<T> r) {
  const int exponent = magnitude(a);
  scale(a, -exponent);
  scale(r, -exponent);
  const double reference = one_norm(a);
  multiply(T{-1}, q, r, T{1}, a.view());
  return {"reconstruction", ratio<T>(one_norm(a), reference, std::max(a.rows(), a.cols()))};
}

/// |I - Q^H Q| / (m eps).
template <Scalar T>
Residual orthogonality(const Matrix<T>& q) {
  Matrix<T> error = identity<T>(q.context(), q.cols(), q.cols());
  multiply(T{-1}, q, q, T{1}, error.view(), {.op_a = Op::adjoint});
  return {"orthogonality", ratio<T>(one_norm(error), 1, q.rows())};
}

/// With E = B - A X and s = |A| |X| + |B|: the residual |E| / (max(m, n) s eps), or, for a tall A, where E need not be
/// small, the optimality |A^H E| / (m |A| s eps).
template <Scalar T>
Residual solution_residual(Matrix<T> a, Matrix<T> x, Matrix<T> b) {
  const int of_a = magnitude(a);
  const int of_terms = std::max(of_a + magnitude(x), magnitude(b));
  scale(a, -of_a);
  scale(x, of_a - of_terms);
  scale(b, -of_terms);
  const double norm_a = one_norm(a);
  const double reference = (norm_a * one_norm(x)) + one_norm(b);
  multiply(T{-1}, a, x, T{1}, b.view());
  if (a.rows() <= a.cols()) return {"residual", ratio<T>(one_norm(b), reference, a.cols())};
  return {"optimality", ratio<T>(one_norm(multiply(a, b, {.op_a = Op::adjoint})), norm_a * reference, a.rows())};
}

}  // namespace tegula::cli
