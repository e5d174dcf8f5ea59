#include "jobs/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

namespace bench {
namespace {

constexpr int probe_count = 3;
/// Past the seeds of the problem's own matrices and vectors.
constexpr int first_probe_seed = 4;

bool is_hermitian(const Problem& problem) { return problem.platform.options.job->structure == Structure::hermitian; }

/// Infinite unless eigenvalues ascend, or singular values descend and none is negative.
double order_error(const Problem& problem, const Vector& values) {
  const auto real = [](Number value) { return value.real(); };
  const bool sorted = is_hermitian(problem)
                          ? std::ranges::is_sorted(values, std::less{}, real)
                          : std::ranges::is_sorted(values, std::greater{}, real) && values.back().real() >= 0;
  return sorted ? 0 : std::numeric_limits<double>::infinity();
}

/// Sums each column on its own, or the rounding of m n terms would pass for an error.
double frobenius_norm(const Ranks& ranks, const RandomMatrix& a) {
  double squares = 0;
  for (Index j = ranks.rank(); j < a.shape().cols; j += ranks.count()) {
    double column = 0;
    for (Index i = 0; i < a.shape().rows; ++i) column += std::norm(a(i, j));
    squares += column;
  }
  return std::sqrt(ranks.sum(squares));
}

/// The relative errors for one combination y of the vectors.
double probe(const Problem& problem, const Vector& values, Basis left, Basis right, const Vector& y) {
  const Ranks& ranks = problem.platform.ranks;
  const auto combined = [&](Basis basis, const Vector& x) { return basis.array->times(ranks, basis.adjoint, x); };
  const auto times_b = [&](const Vector& x) {
    return problem.platform.options.job->generalized ? problem.b.times(ranks, x) : x;
  };
  const auto orthogonality = [&](Basis basis, const Vector& combination) {
    return norm(difference(y, basis.array->times(ranks, !basis.adjoint, times_b(combination)))) / norm(y);
  };

  Vector weighted = y;
  std::ranges::transform(y, values, weighted.begin(), std::multiplies{});
  const Vector x = combined(right, y);
  const Vector residual = difference(problem.a.times(ranks, x), times_b(combined(left, weighted)));
  const double error = worse(norm(residual) / (problem.a.expected_norm() * norm(x)), orthogonality(right, x));
  return left.array == right.array ? error : worse(error, orthogonality(left, combined(left, y)));
}

}  // namespace

double values_error(const Problem& problem, const Vector& values) {
  const double size = frobenius_norm(problem.platform.ranks, problem.a);
  double error = std::abs(norm(values) - size);
  if (is_hermitian(problem)) {
    Number trace = 0;
    for (Index i = 0; i < problem.shape.rows; ++i) trace += problem.a(i, i);
    error = worse(error, std::abs(std::reduce(values.begin(), values.end()) - trace));
  }
  return worse(error / (size * problem.error_unit()), order_error(problem, values));
}

double vectors_error(const Problem& problem, const Vector& values, Basis left, Basis right) {
  double error = order_error(problem, values);
  for (int seed = first_probe_seed; seed < first_probe_seed + probe_count; ++seed) {
    const Vector y = random_vector(problem.type, std::ssize(values), seed);
    error = worse(error, probe(problem, values, left, right, y) / problem.error_unit());
  }
  return error;
}

}  // namespace bench
