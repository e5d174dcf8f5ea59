// The pivoted Cholesky factorization, and eigh with a nearly singular B.
#include <cmath>

#include "tests/support/layouts.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

Dense gram_of_rank(Type type, Index n, Index rank) {
  const Dense x = noise(type, n, rank);
  return rounded(type, x * op(Op::adjoint, x));
}

/// P A P^T - L L^H.
template <Scalar T>
Dense remainder_of(const Dense& a, const PivotedCholesky<T>& f) {
  const Dense l = dense_of(f.factor());
  EXPECT_EQ(l, triangle_of(l, Uplo::lower, 0));
  for (Index k = 0; k < l.cols; ++k) EXPECT_EQ(l(k, k), std::abs(l(k, k)));
  const auto p = f.permutation().begin();
  return Dense(a.rows, a.rows, [&](Index i, Index j) { return a(p[i], p[j]); }) - l * op(Op::adjoint, l);
}

TEGULA_TYPED_SUITE(PivotedCholeskyTest);

TYPED_TEST(PivotedCholeskyTest, FindsTheRankOnEveryGridFromEitherTriangle) {
  const Type type = type_of<TypeParam>;
  Uplo uplo = Uplo::lower;
  for (const auto& [n, rank] : {std::pair<Index, Index>{0, 0}, {1, 1}, {9, 0}, {35, 1}, {35, 19}, {26, 60}}) {
    const Dense a = gram_of_rank(type, n, rank);
    for (const Grid grid : grids()) {
      SCOPED_TRACE(testing::Message() << n << ", " << rank << ", grid rows " << grid.rows);
      uplo = uplo == Uplo::lower ? Uplo::upper : Uplo::lower;
      const auto f = pivoted_cholesky(matrix_of<TypeParam>(triangle_of(a, uplo, NAN), {{8, 6}, grid}), {uplo});
      EXPECT_EQ(f.rank(), std::min(n, rank));
      EXPECT_LT(ratio(type, remainder_of(a, f), norm1(a), n), threshold);
    }
  }
}

TYPED_TEST(PivotedCholeskyTest, DoesNotMistakeScaleForRank) {
  const Type type = type_of<TypeParam>;
  const Dense a = scaled(gram_of_rank(type, 24, 17), units(type), units(type));
  EXPECT_EQ(pivoted_cholesky(matrix_of<TypeParam>(a)).rank(), 17);
}

TYPED_TEST(PivotedCholeskyTest, StopsAtATolerance) {
  const Type type = type_of<TypeParam>;
  const Dense kernel = rounded(
      type, {60, 60, [](Index i, Index j) { return 1e20 * std::exp(-std::pow(static_cast<double>(i - j) / 12, 2)); }});
  const auto f = pivoted_cholesky(matrix_of<TypeParam>(kernel, small_tiles(16)), {.rank_tolerance = 1e-3});
  EXPECT_THAT(f.rank(), testing::AllOf(testing::Ge(9), testing::Le(14)));
  for (const Wide x : remainder_of(kernel, f).entries) EXPECT_LE(std::abs(x), 1.001e17);
}

// Rounding leaves it with negative eigenvalues, which the remainder shows many times larger.
TYPED_TEST(PivotedCholeskyTest, FactorsTheGramMatrixOfKahans) {
  const Type type = type_of<TypeParam>;
  for (const Index n : {80, 100}) {
    const double angle = n == 80 ? 1.43 : 1.4;
    const Dense kahan(n, n, [&](Index i, Index j) {
      return i > j ? 0 : std::pow(std::sin(angle), i) * (i == j ? 1 : -std::cos(angle));
    });
    const Dense a = rounded(type, op(Op::adjoint, kahan) * kahan);
    const auto f = pivoted_cholesky(matrix_of<TypeParam>(a, small_tiles(32)));
    EXPECT_LT(ratio(type, remainder_of(a, f), norm1(a), n), threshold);
  }
}

TEST(PivotedCholesky, WritesOnlyItsTriangleOfEveryLayout) {
  const Dense a = gram_of_rank(Type::c128, 19, 11);
  in_each_layout<Wide>(triangle_of(a, Uplo::lower, 7), [&](const View<Wide>& v) {
    EXPECT_LT(ratio(Type::c128, remainder_of(a, pivoted_cholesky(overwrite(v))), norm1(a), 19), threshold);
    EXPECT_EQ(triangle_of(dense_of(v), Uplo::lower, 7), dense_of(v));
  });
}

TEST(PivotedCholesky, RefusesAnIndefiniteMatrix) {
  const Dense exchange(10, 10, [](Index i, Index j) { return i + j == 9 ? 1 : 0; });
  for (const Dense& a : {exchange, -1.0 * eye(10, 10), second_difference(20) - 0.1 * eye(20, 20)})
    EXPECT_THAT(thrown<NotPositiveDefinite>([&] { pivoted_cholesky(matrix_of<double>(a)); }),
                HasSubstr("not positive semidefinite"));
}

TEST(PivotedCholesky, JudgesANegativeDiagonalAlikeAtAnyScale) {
  for (const double size : {1e-20, 1.0, 1e20}) {
    EXPECT_EQ(pivoted_cholesky(matrix_of<double>(diagonal_matrix({size, size, -1e-17 * size}, 3, 3))).rank(), 2);
    EXPECT_THROW(pivoted_cholesky(matrix_of<double>(diagonal_matrix({size, -size}, 2, 2))), NotPositiveDefinite);
  }
}

TEGULA_TYPED_SUITE(EighSingularTest);

// The basis functions are combinations of fewer orthonormal ones, in which the problem is a standard one.
TYPED_TEST(EighSingularTest, LeavesOutTheDirectionsOfADependentBasisInAnyUnits) {
  const Type type = type_of<TypeParam>;
  constexpr Index n = 30;
  constexpr Index rank = 19;
  Values values;
  for (Index k = 0; k < rank; ++k) values.push_back(static_cast<double>(k - 5));
  const Dense basis = scaled(unitary(type, n, 3).block(0, 0, n, rank), units(type));
  const Dense a = rounded(type, basis * with_eigenvalues(type, values) * op(Op::adjoint, basis));
  const Dense b = rounded(type, basis * op(Op::adjoint, basis));
  for (const Grid grid : grids()) {
    const auto first = matrix_of<TypeParam>(triangle_of(a, Uplo::upper, NAN), {8, grid});
    const auto second = matrix_of<TypeParam>(triangle_of(b, Uplo::upper, NAN), {8, grid});
    EXPECT_THAT(thrown<NumericalError>([&] { eigh(first, second, {.uplo = Uplo::upper}); }),
                HasSubstr("--b-tolerance"));
    const auto e = eigh(first, second, {.uplo = Uplo::upper, .b_tolerance = 1e-4});
    EXPECT_EQ(e.pairs(), rank);
    expect_values(type, values_of(e), values, n);
    expect_eigenpairs(type, with_eigenvalues(type, values), values_of(e),
                      op(Op::adjoint, basis) * dense_of(e.vectors()));

    const auto top = eigh(first, second, {.uplo = Uplo::upper, .subset = IndexRange{rank - 2, n}, .b_tolerance = 0});
    expect_values(type, values_of(top), {values.end() - 2, values.end()}, n);
  }
}

TEST(EighSingular, CountsTheEigenvaluesOfBOnAUnitDiagonal) {
  constexpr Index n = 40;
  const Dense overlap(n, n, [](Index i, Index j) { return std::exp(-std::pow(static_cast<double>(i - j) / 4, 2)); });
  const auto unit = [](Index i) { return 1.0 + static_cast<double>(i % 3); };
  const auto a = matrix_of<double>(second_difference(n));
  const auto b = matrix_of<double>(scaled(overlap, unit, unit));
  const Values values = lapack_eigenvalues(overlap);
  for (const double tolerance : {1e-2, 1e-6, 1e-10}) {
    const auto e = eigh(a, b, {.b_tolerance = tolerance});
    EXPECT_EQ(e.pairs(), std::ranges::count_if(values, [&](double x) { return x >= tolerance; }));
    const Dense x = dense_of(e.vectors());
    EXPECT_LT(norm1(op(Op::adjoint, x) * dense_of(b) * x - eye(x.cols, x.cols)), 1e-14 / tolerance);
  }
}

TEST(EighSingular, ChangesNothingForARegularB) {
  const auto a = matrix_of<double>(second_difference(20));
  const auto b = matrix_of<double>(definite(Type::f64, 20));
  const auto e = eigh(a, b, {.b_tolerance = 1e-8});
  EXPECT_EQ(e.pairs(), 20);
  expect_values(Type::f64, values_of(e), values_of(eigh(a, b)), 1);
}

// The last function is a copy of the one before.
TEST(EighSingular, KeepsTheLowValuesOfAGradedProblem) {
  constexpr Index n = 26;
  Dense penalised = second_difference(n - 1);
  penalised(0, 0) = 1e30;
  const Dense basis(n, n - 1, [](Index i, Index j) { return std::min(i, n - 2) == j ? 1 : 0; });
  const auto e =
      eigh(matrix_of<double>(basis * penalised * op(Op::adjoint, basis)),
           matrix_of<double>(basis * op(Op::adjoint, basis)), {.subset = IndexRange{0, n - 2}, .b_tolerance = 1e-8});
  EXPECT_EQ(e.report().method, "graded");
  expect_values(Type::f64, values_of(e), lapack_eigenvalues(second_difference(n - 2)), n);
}

TEST(EighSingular, RefusesAnIndefiniteBAndAToleranceWithoutOne) {
  const auto a = matrix_of<double>(second_difference(20));
  const auto b = matrix_of<double>(second_difference(20) - 0.1 * eye(20, 20));
  EXPECT_THAT(thrown<NotPositiveDefinite>([&] { eigh(a, b, {.b_tolerance = 1e-6}); }),
              HasSubstr("the eigenvalue -0.041"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { eigh(a, {.b_tolerance = 1e-6}); }), HasSubstr("needs the matrix B"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { eigh(a, a, {.b_tolerance = 2}); }), HasSubstr("b_tolerance is 2"));
  EXPECT_EQ(eigh(a, Matrix<double>(ctx(), 20, 20), {.b_tolerance = 1e-6}).pairs(), 0);
}

}  // namespace
}  // namespace tegula::test
