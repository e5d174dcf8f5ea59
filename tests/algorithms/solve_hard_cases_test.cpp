// Problems on which scaling, symmetry or rank cannot be decided beforehand.
#include <cmath>
#include <numbers>

#include "tests/support/exact.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

struct HardSystem {
  std::string name;
  Dense a;
  Dense b;
  double most_bound = 1e-13;
};

Dense as_column(const std::vector<Wide>& entries) { return op(Op::transpose, from_rows({entries})); }

Dense all_ones(Index n) {
  return {n, 1, [](Index, Index) { return 1.0; }};
}

Dense tridiagonal_of(Index n, double below, double on, double above) {
  return {n, n, [=](Index i, Index j) { return i == j ? on : (i == j + 1 ? below : (j == i + 1 ? above : 0)); }};
}

std::vector<HardSystem> hard_systems() {
  return {
      {"nearly Hermitian", from_rows({{1, 1e-15}, {0, 1}}), as_column({2, 1e15})},
      {"huge diagonal", from_rows({{1.5e18, 1.9}, {1.9, 0.1}}), all_ones(2)},
      {"units", from_rows({{1e-8, 0, 0}, {1e-8, 3, 0}, {0, 3e16, 1}}), as_column({1, 2, 0})},
      {"chain", tridiagonal_of(7, -1000, 1, 0), eye(7, 1)},
      {"tall in units", from_rows({{1, 0, 0}, {1, 1, 0}, {0, 1e16, 1}, {1, 0, 0}}), as_column({1, 2, 0, 1})},
      {"weighted", from_rows({{1e8, 1e8, 1e8}, {0, 0, 1e8}, {0, 0, 1e8}, {0, 1, 0}}), as_column({3e8, 1e8, 2e8, 1})},
      {"heavily weighted", from_rows({{1e20, 1e20, 1e20}, {0, 0, 1e20}, {0, 0, 1e20}, {0, 1, 0}}),
       as_column({3e20, 1e20, 2e20, 1}), 1e-5 /* The weights times epsilon squared. */},
      {"small rows", from_rows({{1e-17, 2e-17}, {1e-17, -1e-17}, {1, 1}}), as_column({5e-17, -2e-17, 3})}};
}

template <Scalar T>
void expect_every_unknown(const Solution<T>& s, const Dense& expected, double most_bound = 1000 * epsilon(type_of<T>)) {
  const Dense x = dense_of(s.x());
  EXPECT_LT(entrywise_error(x, expected), 4 * epsilon(type_of<T>)) << s.fallback();
  EXPECT_LE(normwise_error(x, expected), s.error_bound() + 0x1p-52);
  EXPECT_LT(s.error_bound(), most_bound);
  EXPECT_LT(s.backward_error(), 4 * epsilon(type_of<T>));
}

TEST(SolveHardCases, GetEveryUnknownByEveryMethod) {
  using enum SolveMethod;
  for (const auto& [name, a, b, most_bound] : hard_systems()) {
    for (const SolveMethod method : {automatic, qr, pivoted, svd, lu, mixed}) {
      if ((a.rows != a.cols && (method == lu || method == mixed)) || (!is_quick() && method != automatic)) continue;
      SCOPED_TRACE(testing::Message() << name << ", method " << static_cast<int>(method));
      expect_every_unknown(solve(matrix_of<double>(a, small_tiles(2)), matrix_of<double>(b), {method}),
                           exact_solution(a, b).value_or(Dense{}), most_bound);
    }
  }
}

// Scaled to its unknowns, this saddle point is singular to working precision, and has a far X with a tiny residual.
// NOLINTBEGIN(modernize-use-std-numbers): they are random.
TEST(SolveHardCases, KeepTheirBoundWhereARescalingLosesAnUnknown) {
  const auto a = matrix_of<float>(from_rows({{4.23436975, 0.57908076, -0.616830647, 0, 0, 1, -0.319024712},
                                             {0.57908076, 0.200210169, -0.710590005, 1, 0, 0, -0.061033804},
                                             {-0.616830647, -0.710590005, 0, 0, 0, 0, 0.719441116},
                                             {0, 1, 0, -3.37369956e-18, 0, 0, 0},
                                             {0, 0, 0, 0, -2.7130488e-18, 0, 1},
                                             {1, 0, 0, 0, 0, -1.20331132e-18, 0},
                                             {-0.319024712, -0.061033804, 0.719441116, 0, 1, 0, 0.0265390743}}),
                                  {});
  const auto b =
      matrix_of<float>(from_rows({{4.87759495}, {1.00766706}, {-0.607979536}, {1}, {1}, {1}, {1.36592162}}), {});
  const auto s = solve(a, b);
  EXPECT_LT(normwise_error(dense_of(s.x()), exact_solution(dense_of(a), dense_of(b)).value_or(Dense{})),
            s.error_bound());
}
// NOLINTEND(modernize-use-std-numbers)

TEST(SolveHardCases, GetTheRightValueOrAnErrorFromFactors) {
  for (const auto& [name, a, b, most_bound] : hard_systems()) {
    SCOPED_TRACE(name);
    const Dense expected = exact_solution(a, b).value_or(Dense{});
    const auto matrix = matrix_of<double>(a, small_tiles(2));
    const auto sides = matrix_of<double>(b);
    const auto right_or_refused = [&](const std::function<Matrix<double>()>& solution) {
      try {
        EXPECT_LT(normwise_error(dense_of(solution()), expected), 1e-12);
      } catch (const NumericalError& error) {
        EXPECT_THAT(error.what(), testing::AnyOf(HasSubstr("would decide X"), HasSubstr("to working precision")));
      }
    };
    const auto f = qr(matrix);
    right_or_refused([&] { return f.solve(sides); });
    right_or_refused([&] { return qr_from_packed(f.packed().factors, f.packed().tau).solve(sides); });
    right_or_refused([&] { return qr(matrix, {.method = QrMethod::pivoted}).solve(sides); });
    right_or_refused([&] { return updatable_qr(matrix, sides).solve().x(); });
    EXPECT_LT(
        normwise_error(dense_of(pseudo_inverse(matrix)), exact_solution(a, eye(a.rows, a.rows)).value_or(Dense{})),
        1e-15);
    if (a.rows != a.cols) continue;
    const auto g = lu(matrix);
    EXPECT_LT(entrywise_error(dense_of(g.solve(sides)), expected), 1e-14);
    EXPECT_LT(entrywise_error(dense_of(lu_from_packed(g.packed(), g.pivots()).solve(sides)), expected), 1e-14);
  }
}

// Rows of zeros make it too large to be kept.
TEST(SolveHardCases, AreRefusedByFactorsThatHaveLostThem) {
  const Dense drowned = from_rows({{0, 0x1p-70}, {1, 0}, {1, 0}});
  for (const auto& [name, a, b, most_bound] :
       {hard_systems()[5], HardSystem{"drowned", drowned, drowned * all_ones(2)}}) {
    const auto padded = [](const Dense& top) {
      return matrix_of<double>({600, top.cols, [&](Index i, Index j) { return i < top.rows ? top(i, j) : 0; }}, {});
    };
    const auto matrix = padded(a);
    const auto sides = padded(b);
    const auto expected = exact_solution(a, b).value_or(Dense{});
    const auto right_or_refused = [&, label = name](const std::function<Matrix<double>()>& solution) {
      try {
        EXPECT_LT(normwise_error(dense_of(solution()), expected), 1e-12) << label;
      } catch (const NumericalError& error) {
        EXPECT_THAT(error.what(), HasSubstr("would decide X"));
      }
    };
    right_or_refused([&] { return qr(matrix).solve(sides); });
    right_or_refused([&] { return updatable_qr(matrix, sides).solve().x(); });
  }
}

TEST(SolveHardCases, SayHowWrongTheyAreWithoutRefinement) {
  const auto [name, a, b, most_bound] = hard_systems()[5];
  const auto s = solve(matrix_of<double>(a, {}), matrix_of<double>(b, {}), {.refine = false});
  EXPECT_EQ(s.refinements(), 0);
  EXPECT_GE(s.error_bound(), normwise_error(dense_of(s.x()), as_column({0.5, 1, 1.5})));
}

TEST(SolveHardCases, NameEachAttemptThatWasGivenUp) {
  const auto [name, a, b, most_bound] = hard_systems()[3];
  const auto s = solve(matrix_of<double>(a, {}), matrix_of<double>(b, {}), {SolveMethod::mixed});
  EXPECT_THAT(s.fallback(), testing::MatchesRegex("mixed: .*; lu: the reciprocal condition number is about .*"));
  EXPECT_EQ(s.report().method, "lu");
}

// With q = (1 + d) / (1 - d), the solution is ((k + 1) - (n + 1) (q^(k + 1) - 1) / (q^(n + 1) - 1)) / (2 d), if the
// rows sum to zero.
TEST(SolveHardCases, ConvectionIsNotTakenForSymmetric) {
  const Index n = is_quick() ? 300 : 60;
  const long double d = 69 * 0x1p-23L;
  const Dense a = tridiagonal_of(n, static_cast<double>(-1 - d), 2, static_cast<double>(-1 + d));
  const long double rate = 2 * std::atanh(d);
  const Dense expected(n, 1, [&](Index k, Index) {
    return static_cast<double>(((k + 1) - ((n + 1) * std::expm1(rate * (k + 1)) / std::expm1(rate * (n + 1)))) /
                               (2 * d));
  });
  const auto matrix = matrix_of<float>(a, small_tiles(32));
  expect_every_unknown(solve(matrix, matrix_of<float>(all_ones(n))), expected);
  EXPECT_EQ(solve(matrix, matrix_of<float>(all_ones(n)), {.refine = false}).report().method, "lu");
}

TEST(SolveHardCases, AFewHugeDiagonalEntriesHideNoOthers) {
  const Index n = 16;
  const Dense entries = noise(Type::f64, n, n);
  for (const double penalty : {1e8, 1e16, 1e30}) {
    const Dense a(
        n, n, [&](Index i, Index j) { return entries(i, j) + entries(j, i) + (i == j && i % 4 == 0 ? penalty : 0); });
    const Dense expected = exact_solution(a, all_ones(n)).value_or(Dense{});
    const auto b = matrix_of<double>(all_ones(n));
    expect_every_unknown(solve(matrix_of<double>(a), b), expected);
    EXPECT_LT(entrywise_error(dense_of(lu(matrix_of<double>(a)).solve(b)), expected), 1e-11);
  }
}

TEST(SolveHardCases, MoreRowsNeverMakeAFitWorse) {
  for (const Index m : {2000, 25'000, 400'000}) {
    if (m > 2000 && !is_quick()) continue;
    const auto a =
        generate<float>(ctx(), m, 2, [](Index i, Index j) { return j == 0 ? 1 : 2020 + static_cast<float>(i % 2); });
    const auto b = generate<float>(ctx(), m, 1, [](Index i, Index) { return static_cast<float>(i % 2); });
    const auto s = solve(a, b);
    EXPECT_EQ(s.rank(), 2);
    expect_every_unknown(s, as_column({-2020, 1}));
    EXPECT_EQ(qr(a).rank(), 2);

    const auto thrice = generate<float>(ctx(), m, 3, [](Index i, Index j) {
      return j == 0 ? 0.7F : (i % 3 == 0) == (j == 1) ? 0.3F : 0;
    });
    EXPECT_EQ(solve(thrice, b).rank(), 2);
    EXPECT_EQ(qr(thrice).rank(), 2);
    EXPECT_EQ(qr(thrice, {.method = QrMethod::pivoted}).rank(), 2);
    EXPECT_EQ(numerical_rank(thrice), 2);
  }
}

TEST(SolveHardCases, IllConditionedIsNotSingular) {
  if (!is_quick()) GTEST_SKIP() << "it takes the order 2000";
  const Index n = 2000;
  const auto a = matrix_of<float>(second_difference(n), {});
  const auto b = matrix_of<float>(all_ones(n), {});
  const Dense expected(n, 1, [](Index k, Index) { return static_cast<double>((k + 1) * (n - k)) / 2; });
  expect_every_unknown(solve(a, b), expected);
  EXPECT_LT(normwise_error(dense_of(lu(a).solve(b)), expected), 0.01);
  EXPECT_LT(normwise_error(dense_of(cholesky(a).solve(b)), expected), 0.01);
}

TEST(SolveHardCases, NoUnknownIsFlushedToZero) {
  const Index n = is_quick() ? 300 : 20;
  const Dense entries = integers(Type::f64, n, n);
  const Dense a(n, n, [&](Index i, Index j) { return (i + j) % 2 == 0 ? entries(i, j) : 0; });
  const Dense x(n, 1, [](Index i, Index) { return i % 2 == 0 ? 1 : 0x1p-330; });
  for (const SolveMethod method : {SolveMethod::automatic, SolveMethod::mixed})
    expect_every_unknown(solve(matrix_of<double>(a, {}), matrix_of<double>(a * x), {method}), x);
}

TEST(SolveHardCases, GrowthInACornerIsMadeUpFor) {
  const Index n = 40;
  const Dense a(n, n, [](Index i, Index j) {
    return i == j || (j == 17 && i < 18) ? 1.0 : -static_cast<double>(i > j && i < 18);
  });
  const Dense b = noise(Type::f32, n, 1);
  expect_every_unknown(solve(matrix_of<float>(a, small_tiles(32)), matrix_of<float>(b)),
                       exact_solution(a, b).value_or(Dense{}));
}

TEST(SolveHardCases, ManyRightHandSidesAreRefinedOnlyIfAProbeNeedsIt) {
  if (ctx().gpus() > 0 || ctx().ranks() > 2) GTEST_SKIP() << "too long where workers share cores";
  const Index n = 128;
  const Index k = 260;
  const Dense x = integers(Type::f64, n, k, 2);
  Dense a = integers(Type::f64, n, n);
  const auto solved = [&] {
    auto s = solve(matrix_of<double>(a, small_tiles(64)), matrix_of<double>(a * x, small_tiles(64)));
    EXPECT_LE(normwise_error(dense_of(s.x()), x), s.error_bound());
    return s;
  };
  const auto plain = solved();
  EXPECT_EQ(plain.refinements(), 0);
  EXPECT_LT(plain.error_bound(), 1e-7);
  for (Index i = 0; i < n; ++i) a(i, 7) = a(i, 8) + (0x1p-32 * a(i, 7));
  EXPECT_LT(solved().error_bound(), 1e-14);
}

// The solution falls by 2 - sqrt(3) from row to row, and underflows from the seventieth on.
TEST(SolveHardCases, UnderflowInTheSolutionIsNoStall) {
  const Index n = 100;
  const auto s = solve(matrix_of<float>(tridiagonal_of(n, -1, 4, -1), small_tiles(64)), matrix_of<float>(eye(n, 1)));
  const Dense expected(60, 1,
                       [](Index k, Index) { return std::pow(2 - std::numbers::sqrt3, static_cast<double>(k + 1)); });
  EXPECT_LT(entrywise_error(dense_of(s.x()).block(0, 0, 60, 1), expected), 4 * epsilon(Type::f32));
  EXPECT_LT(s.backward_error(), 4 * epsilon(Type::f32));
  EXPECT_EQ(s.fallback(), "");
}

// B is rounded, so the unknowns that would be zero are only tiny, and no residual is exact enough to settle them.
TEST(SolveHardCases, UnknownsThatAreTinyByCancellationAreNoStall) {
  for (const Index m : {10, 16}) {
    const Dense a = Wide{std::numbers::pi} * noise(Type::f64, m, 10);
    const Dense b = a * Dense(10, 1, [](Index j, Index) { return j % 2 == 0 ? 0.1 : 0; });
    const auto s = solve(matrix_of<double>(a), matrix_of<double>(b));
    EXPECT_LT(entrywise_error(dense_of(s.x()), exact_solution(a, b).value_or(Dense{})), 1e-10);
    EXPECT_LT(s.error_bound(), 1e-15);
    EXPECT_EQ(s.fallback(), "");
  }
}

TEST(SolveHardCases, SumsOfRoundingErrorsAreNoRank) {
  const Index m = 30;
  const Dense samples = noise(Type::f64, m, 200);
  const Dense centred(m, samples.cols, [&](Index i, Index j) {
    Wide sum = 0;
    for (Index k = 0; k < m; ++k) sum += (samples(k, j) / 3.0) + 1.0;
    return (samples(i, j) / 3.0) + 1.0 - (sum / static_cast<double>(m));
  });
  EXPECT_EQ(solve(matrix_of<double>(centred, {}), matrix_of<double>(eye(m, 1))).rank(), m - 1);

  double degree = 0;
  for (Index k = 1; k < m; ++k) degree += 0.1;
  const Dense laplacian(m, m, [&](Index i, Index j) { return i == j ? degree : -0.1; });
  EXPECT_THROW((void)solve(matrix_of<double>(laplacian, {}), matrix_of<double>(eye(m, 1))), Singular);
}

TEST(SolveHardCases, PackedFactorsStillShowTheirGrowth) {
  const Index n = 70;
  const Dense last = noise(Type::f64, n, 1);
  const Dense a(n, n, [&](Index i, Index j) {
    return j == n - 1 ? 1.5 + (last(i, 0) / 2.0) : (i == j ? 1 : -static_cast<double>(i > j));
  });
  const auto f = lu(matrix_of<double>(a, small_tiles(n)), {.equilibrate = false});
  EXPECT_THAT(
      thrown<NumericalError>([&] { (void)lu_from_packed(f.packed(), f.pivots()).solve(matrix_of<double>(last)); }),
      HasSubstr("unstable"));
}

TEST(QrUpdates, KeepTheRankOverManyWeightedRows) {
  const Index m = is_quick() ? 20'000 : 600;
  const auto weight = [](Index i) { return std::pow(10.0F, static_cast<float>(i % 5) - 2); };
  const auto a = generate<float>(ctx(), m, 3,
                                 [&](Index i, Index j) { return j == 0 || (i % 3 == 0) == (j == 1) ? weight(i) : 0; });
  const auto b = generate<float>(ctx(), m, 1, [&](Index i, Index) { return 3 * weight(i); });
  auto f = updatable_qr(a.block(0, 0, 0, 3), b.block(0, 0, 0, 1));
  for (int batch = 0; batch < (is_quick() ? 50 : 2); ++batch) f.add_rows(a, b);
  const auto s = f.solve();
  EXPECT_EQ(s.rank(), 2);
  EXPECT_LT(normwise_error(dense_of(s.x()), as_column({2, 1, 1})), 1e-4);
}

TEGULA_TYPED_SUITE(SolveSingular);

// Whether a pivot is exactly zero, and whether refinement converges, depend on how the sums of the weights round.
TYPED_TEST(SolveSingular, EveryWeightedPathIsRefused) {
  using T = TypeParam;
  for (unsigned seed = 1; seed <= (is_quick() ? 60 : 2); ++seed) {
    SCOPED_TRACE(seed);
    const Index n = 2 + seed;
    const Dense weights = noise(type_of<T>, n, 1, seed);
    const auto weight = [&](Index k) {
      const double drawn =
          seed % 3 == 0 ? 0.1 * static_cast<double>(1 + (k % 2)) : 1.1 + weights(std::max<Index>(k, 0), 0).real();
      return k < 0 || k >= n - 1 ? 0 : static_cast<double>(static_cast<Real<T>>(drawn));
    };
    const Dense path(n, n, [&](Index i, Index j) {
      return i == j ? weight(i - 1) + weight(i) : -static_cast<double>(std::abs(i - j) == 1) * weight(std::min(i, j));
    });
    const auto a = matrix_of<T>(path, {});
    const auto b = matrix_of<T>(eye(n, 1), {});
    EXPECT_THAT(thrown<Singular>([&] { (void)solve(a, b); }), HasSubstr("reciprocal condition number is about"));
    EXPECT_THROW((void)lu(a).solve(b), Singular);
    EXPECT_THROW((void)cholesky(a).solve(b), NumericalError);
    EXPECT_EQ(solve(a, b, {SolveMethod::pivoted}).rank(), n - 1);
  }
}

TEST(QrPivoted, CountsSmallRowsAndSurvivesPacking) {
  const Dense small_rows = from_rows({{1, 1}, {1e-17, -1e-17}, {1e-17, 2e-17}});
  for (const QrMethod method : {QrMethod::automatic, QrMethod::pivoted})
    EXPECT_EQ(qr(matrix_of<double>(small_rows), {method}).rank(), 2);

  const Dense a = integers(Type::f64, 14, 4) * integers(Type::f64, 4, 11, 2);
  const auto b = matrix_of<double>(noise(Type::f64, 14, 2));
  const auto f = qr(matrix_of<double>(a), {.method = QrMethod::pivoted});
  const auto [factors, tau] = f.packed();
  const auto again = qr_from_packed(factors, tau, f.permutation());
  expect_qr(a, again);
  EXPECT_EQ(again.rank(), 4);
  expect_solution(Type::f64, a, dense_of(b), dense_of(again.solve(b)));
  EXPECT_THAT(thrown<InvalidArgument>(
                  [&, packed = &factors, scalars = &tau] { (void)qr_from_packed(*packed, *scalars, {0, 1}); }),
              HasSubstr("each of the 11 columns once"));
}

// The diagonal falls a little faster than in Kahan's own, so that no pivot moves.
TEST(QrPivoted, HasARankWhereItsPivotsFail) {
  const Index n = 50;
  const Dense a(n, n, [](Index i, Index j) {
    return std::pow(0.51, static_cast<double>(i) / 2) * (i == j ? 1 : -0.7 * static_cast<double>(i < j)) *
           (1 - (1e-10 * static_cast<double>(j)));
  });
  EXPECT_EQ(qr(matrix_of<double>(a, {}), {.method = QrMethod::pivoted}).rank(), n - 1);
}

TEST(SolveHardCases, BoundTheirErrorsWhereTheRankIsCutOrAIsGone) {
  const Dense left = integers(Type::f64, 12, 3);
  const Dense right = integers(Type::f64, 3, 6, 2);
  const Dense b = noise(Type::f64, 12, 2);
  const Dense basic = exact_solution(left, b).value_or(Dense{});
  const Dense expected = exact_solution(right, basic).value_or(Dense{});
  const auto a = matrix_of<double>(left * right);
  const auto sides = matrix_of<double>(b);
  const auto expect_bounded = [](const Solution<double>& s, const Dense& x) {
    EXPECT_LE(normwise_error(dense_of(s.x()), x), s.error_bound());
    EXPECT_LT(s.error_bound(), 1e-10);
    EXPECT_THAT(s.backward_error(), testing::AllOf(testing::Gt(0), testing::Lt(1e-13)));
  };
  expect_bounded(solve(a, sides), expected);
  expect_bounded(solve(a, sides, {SolveMethod::svd}), expected);
  expect_bounded(updatable_qr(a, sides).solve(), expected);
  expect_bounded(updatable_qr(a, sides).solve(1e-10), expected);
  expect_bounded(updatable_qr(matrix_of<double>(left), sides).solve(), basic);
}

}  // namespace
}  // namespace tegula::test
