#include <cmath>

#include "tests/support/layouts.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

double inverse_root(double x) { return 1 / std::sqrt(x); }

void expect_polar(Type type, const Dense& a, Side side, const Dense& u, const Dense& h) {
  expect_orthonormal(type, a.rows >= a.cols ? u : op(Op::adjoint, u));
  EXPECT_EQ(h, op(Op::adjoint, h));
  EXPECT_LT(ratio(type, a - (side == Side::right ? u * h : h * u), norm1(a), std::max(a.rows, a.cols)), threshold);
  for (const double value : lapack_eigenvalues(h)) EXPECT_GE(value, -threshold * epsilon(type) * norm1(a));
}

TEGULA_TYPED_SUITE(FunctionsTest);

TYPED_TEST(FunctionsTest, PolarIsSoundForEveryShapeSideAndRank) {
  const Type type = type_of<TypeParam>;
  const Dense low_rank = rounded(type, noise(type, 20, 3) * noise(type, 3, 20));
  for (const Dense& a :
       {noise(type, 21, 21), noise(type, 40, 9), noise(type, 11, 18), low_rank, Dense(5, 5), Dense(4, 0)}) {
    for (const Side side : {Side::right, Side::left}) {
      const auto p = polar(matrix_of<TypeParam>(a), {side});
      expect_polar(type, a, side, dense_of(p.u()), dense_of(p.h()));
    }
  }
}

TYPED_TEST(FunctionsTest, TheInverseRootOrthonormalizesOnEveryGrid) {
  const Type type = type_of<TypeParam>;
  const Dense s = definite(type, 23);
  for (const Grid grid : grids()) {
    const Dense x = dense_of(matrix_function(matrix_of<TypeParam>(triangle_of(s, Uplo::upper, NAN), {8, grid}),
                                             inverse_root, {Uplo::upper}));
    EXPECT_EQ(x, op(Op::adjoint, x));
    EXPECT_LT(ratio(type, x * s * x - eye(23, 23), 1, 23), threshold);
  }
}

TYPED_TEST(FunctionsTest, ASemidefiniteMatrixHasARootButNoInverseRoot) {
  const Type type = type_of<TypeParam>;
  const Dense x = noise(type, 18, 7);
  const Dense even = rounded(type, x * op(Op::adjoint, x));
  for (const Dense& s : {even, scaled(even, units(type), units(type))}) {
    const auto matrix = matrix_of<TypeParam>(s);
    const Dense root = dense_of(matrix_function(matrix, [](auto value) { return std::sqrt(value); }));
    EXPECT_LT(ratio(type, root * root - s, norm1(s), 18), threshold);
    EXPECT_THAT(thrown<NumericalError>([&] { matrix_function(matrix, inverse_root); }),
                HasSubstr("zero to working precision"));
  }
}

TEST(Functions, KnowsTheZerosOfMatricesWhoseRoundingErrorsAddUp) {
  if (!is_quick()) GTEST_SKIP();
  const auto root = [](double value) { return std::sqrt(value); };
  const auto centring =
      generate<double>(ctx(), 600, 600, [](Index i, Index j) { return (i == j ? 1 : 0) - (1.0 / 600); });
  EXPECT_THAT(thrown<NumericalError>([&] { matrix_function(centring, inverse_root); }), HasSubstr("zero to working"));
  const auto ones = generate<double>(ctx(), 400, 400, [](Index, Index) { return 1.0; });
  EXPECT_THAT(gather(matrix_function(ones, root)), testing::Each(testing::DoubleNear(0.05, 1e-6)));
  Dense x = noise(Type::f64, 300, 1);
  x(7, 0) = 1e-4;
  const Dense graded = x * op(Op::adjoint, x);
  const Dense r = dense_of(matrix_function(matrix_of<double>(graded, {}), root));
  EXPECT_LT(ratio(Type::f64, r * r - graded, norm1(graded), 300), threshold);
}

TEST(Functions, KeepsTheSmallValuesOfAGradedMatrix) {
  const auto h = matrix_of<double>(diagonal_matrix({4, 0x1p-200, 16}, 3, 3));
  EXPECT_EQ(dense_of(matrix_function(h, inverse_root)), diagonal_matrix({0.5, 0x1p100, 0.25}, 3, 3));
}

// exp(i t X) is cos(t) I + i sin(t) X for an X that is its own inverse.
TEST(Functions, MayBeComplexAndGoIntoItsArgumentInEveryLayout) {
  Values signs(14, 1);
  signs.resize(19, -1);
  const Dense x = with_eigenvalues(Type::c128, signs);
  in_each_layout<Wide>(x, [&](const View<Wide>& v) {
    matrix_function_into(v, v, [](double value) { return std::polar(1.0, 0.3 * value); });
    EXPECT_LT(ratio(Type::c128, dense_of(v) - std::cos(0.3) * eye(19, 19) - Wide(0, std::sin(0.3)) * x, 1, 19),
              threshold);
  });
}

TEST(Functions, PolarGoesIntoViews) {
  const Dense a = noise(Type::f64, 15, 10);
  auto u = matrix_of<double>(a);
  Matrix<double> h(ctx(), 10, 10);
  EXPECT_THAT(thrown<InvalidArgument>([&] { polar_into(u.view(), h.view(), u, {Side::left}); }),
              HasSubstr("H is 10 x 10, but must be 15 x 15"));
  EXPECT_EQ(polar_into(u.view(), h.view(), overwrite(u)).stages.back().name, "products");
  expect_polar(Type::f64, a, Side::right, dense_of(u), dense_of(h));
}

TEST(Functions, NamesTheValueAtWhichItIsNotFinite) {
  const auto h = matrix_of<double>(diagonal_matrix({1, -2}, 2, 2));
  EXPECT_THAT(thrown<NumericalError>([&] { matrix_function(h, inverse_root); }),
              HasSubstr("eigenvalue 0 (counting from 0), which is -2"));
  EXPECT_EQ(matrix_function(Matrix<double>(ctx(), 0, 0), inverse_root).rows(), 0);
}

}  // namespace
}  // namespace tegula::test
