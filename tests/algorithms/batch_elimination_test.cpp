// Cholesky and determinants for batches.
#include <cmath>
#include <numbers>

#include "tests/support/batches.hpp"

namespace tegula::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum Status;

/// The last is for LAPACK, where there are no GPUs.
std::vector<Index> batch_orders() { return is_quick() ? std::vector<Index>{1, 2, 7, 20, 129} : std::vector<Index>{5}; }

/// Its determinant is 2^n times a phase. It is well-conditioned, and so is its Gram matrix.
Dense triangle_of_twos(Type type, Index n) {
  const Dense entries = noise(type, n, n);
  return {n, n,
          [&](Index i, Index j) { return i > j ? entries(i, j) / static_cast<double>(n) : Wide(i == j ? 2 : 0); }};
}

TEGULA_TYPED_SUITE(BatchEliminationTest);

TYPED_TEST(BatchEliminationTest, CholeskyIsAccurateFromEitherTriangleInAnyUnits) {
  using T = TypeParam;
  const Type type = type_of<T>;
  for (const Index n : batch_orders()) {
    const Dense l = triangle_of_twos(type, n);
    const Dense a = rounded(type, l * op(Op::adjoint, l));
    const auto unit = units(type);
    const auto back = [&](Index i) { return 1 / unit(i); };
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      const auto f = cholesky(batch_of<T>({triangle_of(a, uplo, NAN), triangle_of(scaled(a, unit, unit), uplo, NAN)},
                                          uplo == Uplo::lower ? Layout::row_major : Layout::column_major),
                              {uplo});
      EXPECT_THAT(f.failures(), IsEmpty());
      const Denses factors = denses_of(f.factor());
      const Op to_lower = uplo == Uplo::lower ? Op::none : Op::adjoint;
      EXPECT_LT(ratio(type, op(to_lower, factors[0]) - l, norm1(l), n), threshold);
      EXPECT_LT(ratio(type, scaled(op(to_lower, factors[1]), back) - l, norm1(l), n), threshold);
      EXPECT_EQ(factors[0], triangle_of(factors[0], uplo, 0));
    }
  }
}

TYPED_TEST(BatchEliminationTest, CholeskyHasSubnormalPivotsAndFailsMatrixByMatrix) {
  using T = TypeParam;
  const double tiny = std::numeric_limits<Real<T>>::min() / 1024;
  for (const Index n : batch_orders()) {
    const Dense least(n, n, [](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); });
    Denses all{least, least, least, Dense(n, n), tiny * least};
    all[1](n - 1, n - 1) -= 1;
    all[2](n - 1, 0) = NAN;
    const auto a = batch_of<T>(all);
    EXPECT_THAT(cholesky_into(a, a).statuses(),
                ElementsAre(ok, not_positive_definite, not_finite, not_positive_definite, ok));
    const Denses factors = denses_of(a);
    const Dense ones(n, n, [](Index i, Index j) { return i >= j ? 1 : 0; });
    EXPECT_EQ(factors[0], ones);
    EXPECT_EQ(factors[4], std::sqrt(tiny) * ones);
    for (std::size_t k = 1; k < 4; ++k) EXPECT_TRUE(is_lost(factors[k])) << k;
  }
}

TYPED_TEST(BatchEliminationTest, DeterminantsAreRightWhateverThePivotsAndTheRange) {
  using T = TypeParam;
  const Type type = type_of<T>;
  const Wide phase = is_complex<T> ? Wide(0.6, 0.8) : -1;
  for (const Index n : batch_orders()) {
    const auto order = static_cast<double>(n);
    const Dense l = triangle_of_twos(type, n);
    const Dense a = l * op(Op::transpose, l);
    const Dense rotated(n, n, [&](Index i, Index j) { return a((i + 1) % n, j) * (i == 0 ? phase : 1); });
    const auto unit = units(type);
    double log_units = 0;
    for (Index i = 0; i < n; ++i) log_units += std::log(unit(i));
    const auto found = log_determinant(batch_of<T>({a, rotated, scaled(a, unit, unit), huge(type) * a}));
    EXPECT_THAT(found.failures(), IsEmpty());
    const std::array<std::pair<Wide, double>, 4> expected{
        {{1, 0}, {n % 2 == 0 ? -phase : phase, 0}, {1, 2 * log_units}, {1, order * std::log(huge(type))}}};
    for (std::size_t k = 0; k < expected.size(); ++k) {
      const auto [sign, log_modulus] = found.values()[k];
      const double exact = (2 * order * std::numbers::ln2) + expected.at(k).second;
      EXPECT_LT(std::abs(Wide(sign) - expected.at(k).first), threshold * order * epsilon(type)) << n << ", " << k;
      EXPECT_NEAR(log_modulus, exact, threshold * ((order * epsilon(type)) + (std::abs(exact) * epsilon(Type::f64))));
    }
  }
}

TYPED_TEST(BatchEliminationTest, EqualRowsGiveZeroAndNaNSpoilsNoOtherDeterminant) {
  Denses all = noises(type_of<TypeParam>, 4, 6, 6);
  for (Index j = 0; j < 6; ++j) all[0](4, j) = all[0](1, j);
  all[1](2, 3) = NAN;
  all[2] = Dense(6, 6);
  all[3] = eye(6, 6);
  const auto found = log_determinant(batch_of<TypeParam>(all));
  EXPECT_THAT(found.statuses(), ElementsAre(ok, not_finite, ok, ok));
  const auto is = [](TypeParam sign, double log_modulus) { return testing::FieldsAre(sign, log_modulus); };
  EXPECT_THAT(found.values(), ElementsAre(is(0, -HUGE_VAL), testing::FieldsAre(testing::_, testing::IsNan()),
                                          is(0, -HUGE_VAL), is(1, 0)));
}

TEST(BatchElimination, TakesEmptyMatricesAndOnlySquareOnes) {
  const Batch<double> empty(ctx(), 2, 0, 0);
  EXPECT_THAT(log_determinant(empty).values(), testing::Each(testing::FieldsAre(1, 0)));
  EXPECT_THAT(cholesky(empty).statuses(), ElementsAre(ok, ok));
  const Batch<double> wide(ctx(), 2, 2, 3);
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)log_determinant(wide); }), HasSubstr("2 x 3"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)cholesky(wide); }), HasSubstr("2 x 3"));
}

}  // namespace
}  // namespace tegula::test
