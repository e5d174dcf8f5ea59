#include <cmath>

#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

template <Scalar T>
void expect_cholesky(const Dense& a, const Cholesky<T>& f) {
  const Dense l = dense_of(f.factor());
  EXPECT_EQ(l, triangle_of(l, Uplo::lower, 0));
  EXPECT_LT(ratio(type_of<T>, a - l * op(Op::adjoint, l), norm1(a), a.rows), threshold);
}

TEGULA_TYPED_SUITE(CholeskyTest);

TYPED_TEST(CholeskyTest, IsSoundForEverySizeGridAndTriangle) {
  for (const Index n : {0, 1, 5, 8, 16, 29}) {
    const Dense a = definite(type_of<TypeParam>, n);
    for (const Grid grid : grids()) {
      for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
        SCOPED_TRACE(testing::Message() << n << ", grid rows " << grid.rows << ", triangle " << static_cast<int>(uplo));
        const auto f = cholesky(matrix_of<TypeParam>(triangle_of(a, uplo, NAN), {8, grid}), {.uplo = uplo});
        expect_cholesky(a, f);
        if (n > 20) expect_placed(f.report());
      }
    }
  }
}

TYPED_TEST(CholeskyTest, WorksInOneTriangleOfTheCallersMemory) {
  using T = TypeParam;
  const Index n = 70;  // With the default tiles, so that the panels recurse.
  const Dense a = scaled(definite(type_of<T>, n), units(type_of<T>), units(type_of<T>));
  const auto per_unit = [unit = units(type_of<T>)](Index k) { return 1 / unit(k); };
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    auto array = array_of<T>(triangle_of(a, uplo, 7));
    const auto f = cholesky(overwrite(view(ctx(), array.data(), n, n)), {.uplo = uplo});
    const Dense now = dense_of(array, n, n);
    EXPECT_EQ(now, triangle_of(now, uplo, 7));
    const Dense l = scaled(op(Op::adjoint, dense_of(f.factor(Uplo::upper))), per_unit);
    const Dense even = scaled(a, per_unit, per_unit);
    EXPECT_LT(ratio(type_of<T>, even - l * op(Op::adjoint, l), norm1(even), n), threshold);
  }
}

TYPED_TEST(CholeskyTest, SolvesAndInverts) {
  using T = TypeParam;
  const Dense a = definite(type_of<T>, 19);
  const Dense b = noise(type_of<T>, 19, 3);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const auto f = cholesky_from_packed(cholesky(matrix_of<T>(a)).factor(uplo), uplo);
    expect_cholesky(a, f);
    expect_solution(type_of<T>, a, b, dense_of(f.solve(matrix_of<T>(b))));
    auto x = matrix_of<T>(b, small_tiles(5));
    f.solve(x, x, Op::transpose);
    expect_solution(type_of<T>, op(Op::transpose, a), b, dense_of(x));
    const Dense inverse = dense_of(f.inverse());
    expect_solution(type_of<T>, a, eye(19, 19), inverse);
    EXPECT_EQ(inverse, op(Op::adjoint, inverse));
  }
}

TYPED_TEST(CholeskyTest, NamesTheFirstPivotThatFails) {
  for (const Index pivot : {0, 9, 26}) {
    Dense a = definite(type_of<TypeParam>, 27);
    for (Index k = pivot; k < 27; ++k) a(k, k) = k == 0 ? 0 : 1;
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      try {
        (void)cholesky(matrix_of<TypeParam>(a), {.uplo = uplo});
        ADD_FAILURE() << "nothing was thrown";
      } catch (const NotPositiveDefinite& error) {
        EXPECT_EQ(error.pivot(), pivot);
        EXPECT_THAT(error.what(), HasSubstr("pivot " + std::to_string(pivot) + " "));
      }
    }
  }
}

TEST(Cholesky, OfTheMinimumMatrixIsAllOnesOnEveryGrid) {
  const Dense a(77, 77, [](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); });
  const Dense l(77, 77, [](Index i, Index j) { return static_cast<double>(i >= j); });
  for (const Grid grid : grids()) {
    for (const Index tile : {ctx().gpus() > 0 ? 24 : 8, 100})
      EXPECT_EQ(dense_of(cholesky(matrix_of<double>(a, {tile, grid})).factor()), l);
  }
}

TEST(Cholesky, GivesTheDeterminantAtTheEndsOfTheRange) {
  for (const double size : {1.0, 0x1p1000, 0x1p-1060}) {  // L(n) has the determinant n + 1.
    const double expected = std::log(21) + (20 * std::log(size));
    EXPECT_NEAR(cholesky(matrix_of<double>(size * second_difference(20))).log_determinant(), expected,
                1e-14 * std::abs(expected));
  }
}

TEST(Cholesky, RefusesWhatItCannotDo) {
  Dense a = definite(Type::f64, 12);
  a(10, 2) = NAN;
  auto matrix = matrix_of<double>(a);
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)cholesky(std::move(matrix)); }),
              HasSubstr("NaN at row 10, column 2"));
  EXPECT_EQ(cholesky(matrix, {.uplo = Uplo::upper}).rows(), 12);
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)cholesky(matrix.block(0, 0, 3, 4)); }), HasSubstr("must be 3 x 3"));
  EXPECT_THROW((void)cholesky_from_packed(Matrix<double>(ctx(), 3, 3)), NotPositiveDefinite);

  const Dense barely(2, 2, [](Index i, Index j) { return 1 + (i * j == 1 ? 0x1p-52 : 0); });
  const auto f = cholesky(matrix_of<double>(barely));
  EXPECT_LT(f.rcond(), 1e-15);
  EXPECT_THROW((void)f.solve(matrix_of<double>(eye(2, 1))), Singular);
  EXPECT_THROW((void)f.inverse(), Singular);
}

}  // namespace
}  // namespace tegula::test
