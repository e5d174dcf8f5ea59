// Matrices with hard spectra, and the oracles for eigenvalues and singular values.
#pragma once

#include <string>

#include "tests/support/dense.hpp"

namespace tegula::test {

using Values = std::vector<double>;

struct Named {
  std::string name;
  Dense matrix;
};

/// With the entries that `type` would hold.
Dense rounded(Type type, Dense a);

Dense diagonal_matrix(const Values& values, Index rows, Index cols);

/// A product of a few reflections, which has no zeros.
Dense unitary(Type type, Index n, unsigned seed);

/// Exactly Hermitian, with random vectors.
Dense with_eigenvalues(Type type, const Values& values);

/// Copies of Wilkinson's matrix of order 21, coupled by `glue`. Its values come in close pairs.
Dense glued_wilkinson(Index order, double glue);

/// The spectra of LAPACK's tests, with random vectors; and exact zeros, low rank and clusters.
std::vector<Named> hermitian_families(Type type, Index n);
std::vector<Named> general_families(Type type, Index rows, Index cols);

/// A well-conditioned matrix with columns of such different sizes, and in no order, that its small singular values
/// vanish in the rounding of its large ones.
struct Graded {
  Dense matrix;
  Values values;
};

Graded graded_matrix(Type type, Index rows, Index cols);

/// Expects each value to have its own relative accuracy.
void expect_relative(Type type, const Values& values, const Values& expected);

/// LAPACK's `heev` and `gesvd`, in double precision.
Values lapack_eigenvalues(Dense a);
Values lapack_singular_values(Dense a);

/// Expects the same values, to `size` roundings of the largest that is expected, or of `scale`.
void expect_values(Type type, const Values& values, const Values& expected, Index size, double scale = 0);

/// Expects orthonormal columns.
void expect_orthonormal(Type type, const Dense& q);

/// Expects A X = X diag(values) and X^H X = I, with the values in order.
void expect_eigenpairs(Type type, const Dense& a, const Values& values, const Dense& x);

/// Expects A = U diag(values) V^H with orthonormal U and V, and the values in order.
void expect_triplets(Type type, const Dense& a, const Values& values, const Dense& u, const Dense& vh);

template <class Result>
Values values_of(const Result& result) {
  return {result.values().begin(), result.values().end()};
}

}  // namespace tegula::test
