#include "jobs/batch_trial.hpp"

#include <algorithm>
#include <functional>

namespace bench {
namespace {

/// The product of a column-major matrix, or of its adjoint, and a vector.
Vector product(const Vector& matrix, Index rows, bool adjoint, const Vector& x) {
  const Index cols = std::ssize(matrix) / rows;
  Vector y(adjoint ? cols : rows);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) {
      const Number entry = matrix[i + (j * rows)];
      y[adjoint ? j : i] += adjoint ? std::conj(entry) * x[i] : entry * x[j];
    }
  }
  return y;
}

Vector entries_of(const RandomMatrix& a) {
  Vector entries;
  for (Index j = 0; j < a.shape().cols; ++j) {
    for (Index i = 0; i < a.shape().rows; ++i) entries.push_back(a(i, j));
  }
  return entries;
}

}  // namespace

void BatchTrial::load() {
  a.set([&](Buffer& entries) {
    with_type(type, [&]<class T>(T) {
      T* next = entries.as<T>();
      for (Index matrix = 0; matrix < count; ++matrix)
        next = std::ranges::transform(entries_of(problem.a.in_batch(matrix)), next, narrow<T>).out;
    });
  });
}

// A V y = U S y, U^H U y = y and V^H V y = y, for a random y.
double BatchTrial::error() {
  const Buffer& all_values = values.on_host();
  const Buffer& lefts = (factors == Factors::in_place ? a : u).on_host();
  const Buffer& rights = factors < Factors::u_and_vh ? lefts : v.on_host();
  const bool turned = factors == Factors::u_and_vh;
  const Vector y = random_vector(type, k, 4);
  double worst = 0;
  for (Index matrix = count - 1; matrix >= 0; matrix -= 1 + (count / 1000)) {
    const Vector left = lefts.values(m * k, matrix * m * k);
    const Vector right = rights.values(n * k, matrix * n * k);
    Vector weighted = values_of(matrix, all_values);
    std::ranges::transform(y, weighted, weighted.begin(), std::multiplies{});
    const Vector x = product(right, turned ? k : n, turned, y);
    const Vector ax = product(entries_of(problem.a.in_batch(matrix)), m, false, x);
    worst = worse(worst, norm(difference(ax, product(left, m, false, weighted))) / problem.a.expected_norm());
    worst = worse(worst, norm(difference(y, product(left, m, true, product(left, m, false, y)))));
    worst = worse(worst, norm(difference(y, product(right, turned ? k : n, !turned, x))));
  }
  return worst / (norm(y) * problem.error_unit());
}

}  // namespace bench
