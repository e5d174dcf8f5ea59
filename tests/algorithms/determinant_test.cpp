// Determinants of sparse matrices whose units are far apart, alone and in a batch.
#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/support/batches.hpp"

namespace tegula::test {
namespace {

/// An integer matrix with its columns multiplied by powers of ten.
struct InUnits {
  Values by_rows;
  Values powers;
  double determinant;  ///< Of the integers.

  [[nodiscard]] Dense matrix() const {
    const Index n = std::ssize(powers);
    return {n, n, [&](Index i, Index j) { return by_rows.begin()[(i * n) + j] * std::pow(10.0, powers.begin()[j]); }};
  }
  [[nodiscard]] double log_determinant() const {
    return std::log(determinant) + (std::reduce(powers.begin(), powers.end()) * std::numbers::ln10);
  }
};

/// After equilibration, rounding errors win the choice of a pivot in each.
std::array<InUnits, 2> sparse_in_units() {
  return {{{{7,  1, -3, 1, 2, 0, 0,  7, 0,  2, 0, 0,  0, 2, 7, 0, -1, 0,
             -3, 0, -3, 7, 0, 0, -1, 0, -1, 0, 7, -3, 0, 0, 0, 0, 0,  7},
            {5, 23, -28, -16, 2, -5},
            118286},
           {{7, -3, -3, 0, 2, 0, 7, 0, 1, 0, -3, 1, 7, -3, 0, -3, 0, -3, 7, 0, 2, 0, 2, 1, 7},
            {-22, 95, -72, -52, -45},
            7350}}};
}

template <Scalar T>
void expect_determinant(const LogDeterminant<T>& found, const InUnits& problem) {
  EXPECT_EQ(found.sign, T{1});
  EXPECT_NEAR(found.log_modulus, problem.log_determinant(), 1e-12);
}

template <class T>
class DeterminantTest : public testing::Test {};
using DoublePrecision = testing::Types<double, Wide>;
TYPED_TEST_SUITE(DeterminantTest, DoublePrecision);

TYPED_TEST(DeterminantTest, IsRightForASparseMatrixInAnyUnits) {
  for (const InUnits& problem : sparse_in_units()) {
    for (const Op how : {Op::none, Op::transpose}) {
      const Dense a = op(how, problem.matrix());
      expect_determinant(log_determinant(matrix_of<TypeParam>(a, small_tiles(2))), problem);
      expect_determinant(log_determinant(batch_of<TypeParam>({eye(a.rows, a.rows), a})).values()[1], problem);
    }
  }
}

TEST(Determinant, FactorsGiveTwoDigitsOrNone) {
  if (!is_quick()) GTEST_SKIP();
  constexpr Index n = 60;
  int refused = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Dense draws = noise(Type::f64, n, n + 1, seed);
    const Dense even(
        n, n, [&](Index i, Index j) { return i == j ? 7 : (std::abs(draws(i, j)) < 0.03 ? 100.0 * draws(i, j) : 0); });
    const auto unit = [&](Index i) { return std::pow(1e70, draws(i, n).real()); };
    double exact = 0;
    for (Index i = 0; const double value : lapack_singular_values(even)) exact += std::log(value * unit(i++));
    const auto a = matrix_of<double>(scaled(even, unit), small_tiles(32));
    EXPECT_NEAR(log_determinant(a).log_modulus, exact, 1e-10);
    const auto f = lu(a, {.allow_singular = true});
    try {
      if (!f.zero_pivot()) {
        EXPECT_NEAR(f.log_determinant().log_modulus, exact, 0.01);
      }
    } catch (const NumericalError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("log_determinant(a)"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST(Determinant, SolveFindsTheScalingOfSuchAMatrix) {
  const InUnits problem = sparse_in_units()[1];
  const Dense b(5, 1, [&](Index i, Index) {
    return std::reduce(&problem.by_rows.begin()[5 * i], &problem.by_rows.begin()[5 * i] + 5);
  });
  for (const bool refine : {true, false}) {
    const Dense x = dense_of(solve(matrix_of<double>(problem.matrix()), matrix_of<double>(b), {.refine = refine}).x());
    for (Index i = 0; i < 5; ++i) EXPECT_NEAR(x(i, 0).real() * std::pow(10.0, problem.powers.begin()[i]), 1, 1e-13);
  }
}

TEST(Determinant, KeepsAnExactZeroInAnyUnits) {
  const Dense a = InUnits{{8, 0, 0, 4e9, 8e9, 16e9, 1e3, -6e3, -12e3}, {0, 0, 0}, 0}.matrix();
  EXPECT_THAT(log_determinant(matrix_of<double>(a)), testing::FieldsAre(0, -HUGE_VAL));
}

TEST(Determinant, IsZeroForASingularMatrixAndOneForAnEmptyOne) {
  Dense a = sparse_in_units()[0].matrix();
  for (Index j = 0; j < a.cols; ++j) a(2, j) = 0;
  EXPECT_THAT(log_determinant(matrix_of<double>(a)), testing::FieldsAre(0, -HUGE_VAL));
  EXPECT_THAT(log_determinant(batch_of<double>({a})).values()[0], testing::FieldsAre(0, -HUGE_VAL));
  EXPECT_THAT(log_determinant(matrix_of<double>(Dense(0, 0))), testing::FieldsAre(1, 0));
  EXPECT_THAT(thrown<InvalidArgument>([] { log_determinant(matrix_of<double>(Dense(2, 3))); }),
              testing::HasSubstr("2 x 3"));
}

}  // namespace
}  // namespace tegula::test
