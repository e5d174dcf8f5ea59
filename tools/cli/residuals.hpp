// LAPACK's test ratios, in the one-norm. All of these are collective.
//
// The operands are first scaled to entries of about one, so that nothing can overflow, or underflow enough to matter.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include <tegula/blas.hpp>
#include <tegula/copy.hpp>
#include <tegula/generate.hpp>
#include <tegula/solve.hpp>

#include "tools/cli/scaling.hpp"
#include "tools/cli/summary.hpp"

namespace tegula::cli {

template <Scalar T>
double one_norm(const Matrix<T>& a) {
  return norm(a, Norm::one);
}

/// The relative error that rounding explains: size eps. Past 10,000, the size counts as 100 sqrt(size): rounding errors
/// add up no faster, and a tall f32 problem would otherwise pass with any answer.
template <Scalar T>
double rounding(Index size) {
  constexpr double eps = std::numeric_limits<Real<T>>::epsilon() / 2;
  const auto count = static_cast<double>(size);
  return std::min(count, 100 * std::sqrt(count)) * eps;
}

inline double ratio(double error, double explained) { return error == 0 ? 0 : error / explained; }

/// |A P - Q R| / (max(m, n) |A| eps).
template <Scalar T>
Residual reconstruction(Matrix<T> a, const std::vector<Index>& permutation, const Matrix<T>& q, Matrix<T> r) {
  if (!std::ranges::is_sorted(permutation)) permute_columns(a, permutation);
  Scaling uniform = no_scaling(a);
  const Scaling of_r{Exponents(r.rows()), Exponents(r.cols(), normalize(a, uniform))};
  Matrix<T> error = scaled(std::move(a), uniform);
  const double explained = one_norm(error) * rounding<T>(std::max(error.rows(), error.cols()));
  multiply(T{-1}, q, scaled(std::move(r), of_r), T{1}, error.view());
  return {"reconstruction", ratio(one_norm(error), explained)};
}

/// |I - X^H Y|.
template <Scalar T>
double distance_from_identity(const Matrix<T>& x, const Matrix<T>& y) {
  Matrix<T> error = identity<T>(x.context(), x.cols(), x.cols());
  multiply(T{-1}, x, y, T{1}, error.view(), {.op_a = Op::adjoint});
  return one_norm(error);
}

/// |I - Q^H Q| / (m eps).
template <Scalar T>
Residual orthogonality(const Matrix<T>& q) {
  return {"orthogonality", ratio(distance_from_identity(q, q), rounding<T>(q.rows()))};
}

/// A X = B in the units that a scaling gives A, and with the terms of each right-hand side brought to about one. An
/// error then shows even if it lies in a small row, unknown or right-hand side.
template <Scalar T>
class ScaledSystem {
 public:
  ScaledSystem(const Matrix<T>& a, const Matrix<T>& x, const Matrix<T>& b, const Scaling& of_a)
      : a_(scaled_copy(a, of_a)) {
    Scaling of_x{of_a.cols, Exponents(b.cols())};
    Scaling of_b{of_a.rows, Exponents(b.cols())};
    std::ranges::transform(of_x.rows, of_x.rows.begin(), std::negate{});
    std::ranges::transform(magnitudes(x, of_x, Lines::columns), magnitudes(b, of_b, Lines::columns), of_b.cols.begin(),
                           std::ranges::max);
    of_x.cols = of_b.cols;

    const Matrix<T> scaled_x = scaled_copy(x, of_x);
    error_ = scaled_copy(b, of_b);
    terms_ = (one_norm(a_) * one_norm(scaled_x)) + one_norm(error_);
    multiply(T{-1}, a_, scaled_x, T{1}, error_.view());
  }

  /// |E| / (s unit), with E = B - A X and s = |A| |X| + |B|.
  [[nodiscard]] double residual(double unit) const { return ratio(one_norm(error_), terms_ * unit); }

  /// |A^H E| / (|A| s unit).
  [[nodiscard]] double optimality(double unit) const {
    return ratio(one_norm(multiply(a_, error_, {.op_a = Op::adjoint})), one_norm(a_) * terms_ * unit);
  }

 private:
  static Matrix<T> scaled_copy(const Matrix<T>& a, const Scaling& scaling) {
    return scaled(redistribute(a, a.distribution()), scaling);
  }

  Matrix<T> a_;
  Matrix<T> error_;
  double terms_ = 0;
};

/// The residual if the rows of A are independent. Otherwise it need not be small, and its optimality is measured.
template <Scalar T>
Residual solution_residual(const Matrix<T>& a, const Solution<T>& solution, const Matrix<T>& b, double rank_tolerance) {
  const auto equilibrated = [&](std::initializer_list<Lines> order) {
    return ScaledSystem<T>(a, solution.x(), b, equilibration(a, order));
  };
  double unit = rounding<T>(std::max(a.rows(), a.cols()));
  if (solution.rank() == a.rows()) {
    // The two orders can give a sparse A very different units, and no method is accurate in both.
    const double rows_first = equilibrated({Lines::rows, Lines::columns}).residual(unit);
    return {"residual", std::min(rows_first, equilibrated({Lines::columns, Lines::rows}).residual(unit))};
  }
  // Singular values that were dropped on request are no error. Scaling the rows would change the problem.
  if (solution.rank() < std::min(a.rows(), a.cols())) unit = std::max(unit, rank_tolerance);
  return {"optimality", equilibrated({Lines::columns}).optimality(unit)};
}

/// That ratio is normwise, so it misses an error in a row of small terms, and any error that the condition number
/// magnifies. The solve has measured both against the system as it was given. Only with a full rank is its bound sharp.
template <Scalar T>
std::vector<Residual> solution_residuals(const Matrix<T>& a, const Solution<T>& solution, const Matrix<T>& b,
                                         double rank_tolerance) {
  const Index size = std::max(a.rows(), a.cols());
  const bool full = solution.rank() == std::min(a.rows(), a.cols());
  const double explained =
      full ? std::sqrt(static_cast<double>(size)) * rounding<T>(1) : std::max(rounding<T>(size), rank_tolerance);
  std::vector all{solution_residual(a, solution, b, rank_tolerance),
                  Residual{"backward", ratio(solution.backward_error(), explained)}};
  if (full) all.push_back({"forward", solution.error_bound() / std::sqrt(rounding<T>(1))});
  return all;
}

}  // namespace tegula::cli
