#include <array>
#include <numbers>

#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

Dense column(const std::vector<Wide>& entries) {
  return {std::ssize(entries), 1, [&](Index i, Index) { return entries[static_cast<std::size_t>(i)]; }};
}

template <Scalar T>
Solution<T> solved(const Dense& a, const Dense& b, SolveMethod method = SolveMethod::automatic, TileSize tile = 8) {
  return solve(matrix_of<T>(a, small_tiles(tile)), matrix_of<T>(b, small_tiles(5)), {.method = method});
}

Dense ones(Index n) {
  return {n, 1, [](Index, Index) { return 1.0; }};
}

/// Partial pivoting swaps nothing here, and the last column doubles at each step.
Dense doubling(Index n) {
  return {n, n, [n](Index i, Index j) { return i == j || j == n - 1 ? 1.0 : -static_cast<double>(i > j); }};
}

TEGULA_TYPED_SUITE(SolveTest);

TYPED_TEST(SolveTest, SolvesEveryShapeOnEveryGrid) {
  using T = TypeParam;
  for (const auto& [m, n, count] : {std::array<Index, 3>{0, 0, 2},
                                    {0, 4, 1},
                                    {4, 0, 1},
                                    {5, 3, 0},
                                    {1, 1, 1},
                                    {19, 19, 11},
                                    {26, 13, 1},
                                    {70, 5, 2},
                                    {11, 23, 3},
                                    {3, 50, 1}}) {
    const Dense a = noise(type_of<T>, m, n);
    const Dense b = noise(type_of<T>, m, count, 2);
    for (const Grid grid : grids()) {
      SCOPED_TRACE(testing::Message() << m << " x " << n << ", grid rows " << grid.rows);
      const auto s = solve(matrix_of<T>(a, {8, grid}), matrix_of<T>(b));
      expect_solution(type_of<T>, a, b, dense_of(s.x()));
      EXPECT_EQ(s.rank(), std::min(m, n));
      if (m > 20) expect_placed(s.report());
    }
  }
}

TYPED_TEST(SolveTest, ReusesAFactorization) {
  using T = TypeParam;
  for (const auto& [m, n] : {std::pair<Index, Index>{22, 13}, {60, 4}, {9, 20}}) {
    const Dense a = noise(type_of<T>, m, n);
    const Dense b = noise(type_of<T>, m, 3, 2);
    const auto f = qr(matrix_of<T>(a));
    expect_solution(type_of<T>, a, b, dense_of(f.solve(matrix_of<T>(b))));
    std::vector<T> x(static_cast<std::size_t>(n * 3));
    f.solve(matrix_of<T>(b), view(ctx(), x.data(), n, 3));
    expect_solution(type_of<T>, a, b, dense_of(x, n, 3));
  }
}

TYPED_TEST(SolveTest, ChoosesTheFastestMethodThatFits) {
  using T = TypeParam;
  const Dense hermitian = definite(type_of<T>, 13);
  Dense indefinite = hermitian;
  indefinite(11, 11) = 1;
  Dense nearly = hermitian;
  nearly(4, 12) += 1;
  for (const auto& [a, method] :
       {std::pair{hermitian, "cholesky"}, {indefinite, "lu"}, {nearly, "lu"}, {hermitian.block(0, 0, 13, 9), "qr"}}) {
    const Dense b = noise(type_of<T>, 13, 2);
    const auto s = solved<T>(a, b);
    EXPECT_EQ(s.report().method, method);
    EXPECT_EQ(s.fallback(), a == indefinite ? "cholesky: pivot 11 (counting from 0) is not positive" : "");
    expect_solution(type_of<T>, a, b, dense_of(s.x()));
  }
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)solved<T>(nearly, ones(13), SolveMethod::cholesky); }),
              HasSubstr("row and column 4 of A"));
  EXPECT_THAT(thrown<NotPositiveDefinite>([&] { (void)solved<T>(indefinite, ones(13), SolveMethod::cholesky); }),
              HasSubstr("pivot 11 "));
}

TYPED_TEST(SolveTest, RefusesASingularMatrixAndNamesTheRemedy) {
  using T = TypeParam;
  const Dense by_rows(3, 3, [](Index i, Index j) { return static_cast<double>((3 * i) + j + 1); });
  const Dense path(21, 21, [](Index i, Index j) {  // A path's Laplacian, whose edge k has the weight (k + 1) / 7.
    const auto weight = [](Index k) { return k < 0 || k >= 20 ? 0 : static_cast<double>(k + 1) / 7; };
    return i == j ? weight(i - 1) + weight(i) : -static_cast<double>(std::abs(i - j) == 1) * weight(std::min(i, j));
  });
  const auto explains = testing::AllOf(HasSubstr("reciprocal condition number is about"), HasSubstr("method pivoted"));
  for (const Dense& a : {by_rows, path, Dense(4, 4)}) {
    const TileSize tile = a.rows > 10 ? 16 : 2;
    const Dense b = a * eye(a.rows, 1);  // Even a right-hand side that has solutions is refused.
    for (const SolveMethod method : {SolveMethod::automatic, SolveMethod::lu, SolveMethod::qr, SolveMethod::mixed})
      EXPECT_THAT(thrown<Singular>([&] { (void)solved<T>(a, b, method, tile); }), explains);
    EXPECT_THAT(thrown<Singular>([&] { (void)qr(matrix_of<T>(a, small_tiles(tile))).solve(matrix_of<T>(b)); }),
                explains);
    EXPECT_EQ(solved<T>(a, b, SolveMethod::pivoted, tile).rank(), a.rows == 4 ? 0 : a.rows - 1);
  }
}

TYPED_TEST(SolveTest, DoesNotMistakeScaleForRank) {
  using T = TypeParam;
  using enum SolveMethod;
  const Index n = 12;
  const auto unit = units(type_of<T>);
  const auto per_unit = [&](Index k) { return 1 / unit(k); };
  const Dense full = regular(type_of<T>, n);
  const Dense banded(n, n, [&](Index i, Index j) { return std::abs(i - j) <= 1 ? full(i, j) : 0; });

  for (const Dense& a : {full, banded}) {
    const Dense b = a * ones(n);
    for (const SolveMethod method : {automatic, qr, pivoted, mixed}) {
      expect_entries(type_of<T>, dense_of(solved<T>(scaled(a, {}, unit), b, method).x()), scaled(ones(n), per_unit));
      expect_entries(type_of<T>, dense_of(solved<T>(scaled(a, unit), scaled(b, unit), method).x()), ones(n));
    }
    const Dense wide = a.block(0, 0, 7, n);
    const Dense x = dense_of(solved<T>(scaled(wide, unit), scaled(b.block(0, 0, 7, 1), unit)).x());
    expect_solution(type_of<T>, wide, b.block(0, 0, 7, 1), x);
  }
  const Dense a = definite(type_of<T>, n);
  for (const SolveMethod method : {cholesky, mixed})
    expect_entries(type_of<T>, dense_of(solved<T>(scaled(a, unit, unit), scaled(a * ones(n), unit), method).x()),
                   scaled(ones(n), per_unit));
}

TYPED_TEST(SolveTest, IsAsAccurateAtTheEndsOfTheRange) {
  using T = TypeParam;
  const double big = huge(type_of<T>);
  for (const auto& [m, n] : {std::pair<Index, Index>{12, 12}, {17, 9}, {9, 17}}) {
    const Dense a = noise(type_of<T>, m, n);
    const Dense b = noise(type_of<T>, m, 2, 2);
    for (const auto& [of_a, of_b] : {std::pair{big, big}, {1 / big, 1 / big}, {big, 1.0}, {1.0, big}}) {
      expect_solution(type_of<T>, a, b, (of_a / of_b) * dense_of(solved<T>(of_a * a, of_b * b).x()));
    }
    EXPECT_THAT(thrown<NumericalError>([&] { (void)solved<T>((1 / big) * a, big * b); }), HasSubstr("overflows"));
  }
}

TEST(Solve, DoesNotCallComplexMatricesSingular) {
  const Dense a = column({1, {0, 1}});
  expect_entries(Type::c128, dense_of(solved<Wide>(a, a).x()), column({1}));
  const Dense imaginary = Wide{0, 2} * eye(12, 12);
  expect_entries(Type::c64, dense_of(solved<std::complex<float>>(imaginary, ones(12)).x()), Wide{0, -0.5} * ones(12));
}

TEST(Solve, FitsAPolynomialOfVeryUnevenColumns) {
  const Dense a(
      41, 6, [](Index i, Index j) { return std::pow(1000.0 * static_cast<double>(i - 20), static_cast<double>(j)); });
  const Dense x(6, 1, [](Index i, Index) { return std::pow(20'000.0, -static_cast<double>(i)); });
  const auto s = solved<double>(a, a * x);
  EXPECT_GT(s.rcond(), 1e-2);
  expect_entries(Type::f64, dense_of(s.x()), x);
}

TEST(Solve, IsAsAccurateAtTheEndsOfTheRangeByEveryMethod) {
  using enum SolveMethod;
  const Dense a = second_difference(20);
  for (const double size : {0x1p1000, 0x1p-1000, 0x1p-1060}) {
    for (const SolveMethod method : {lu, cholesky, pivoted, mixed}) {
      const auto s = solved<double>(size * a, size * (a * ones(20)), method);
      expect_entries(Type::f64, dense_of(s.x()), ones(20));
      EXPECT_EQ(s.fallback(), "");
    }
  }
}

TEST(Solve, TurnsToQrWhereLuIsUnstable) {
  const Dense a = doubling(60);
  const Dense b = noise(Type::f64, 60, 1);
  const auto s = solved<double>(a, b, SolveMethod::automatic, 64);
  EXPECT_EQ(s.report().method, "qr");
  EXPECT_THAT(s.fallback(), HasSubstr("grew"));
  expect_solution(Type::f64, a, b, dense_of(s.x()));
  EXPECT_THAT(thrown<NumericalError>([&] { (void)solved<double>(a, b, SolveMethod::lu, 64); }), HasSubstr("method qr"));
  const Dense overflowing = doubling(140);
  EXPECT_EQ(solved<float>(overflowing, ones(140), SolveMethod::automatic, 140).report().method, "qr");
}

template <Scalar T>
void expect_refinement() {
  for (const Dense& a : {noise(type_of<T>, 21, 21), definite(type_of<T>, 21)}) {
    Dense b = Wide{std::numbers::pi} * noise(type_of<T>, 21, 3, 2);
    b = scaled(b, {}, [](Index j) { return j == 1 ? 0 : std::ldexp(1.0, -300 * static_cast<int>(j)); });
    const auto s = solved<T>(Wide{std::numbers::e} * a, b, SolveMethod::mixed);
    EXPECT_EQ(s.report().method, "mixed");
    EXPECT_GT(s.refinements(), 0);
    for (Index j = 0; j < 3; ++j)
      expect_solution(type_of<T>, Wide{std::numbers::e} * a, b.block(0, j, 21, 1), dense_of(s.x()).block(0, j, 21, 1));
  }
}

TEST(Solve, RefinesASinglePrecisionSolutionToDouble) {
  expect_refinement<double>();
  expect_refinement<Wide>();
}

TEST(Solve, ChoosesMixedForALargeDenseMatrixAlone) {
  if (ctx().gpus() > 0 || ctx().ranks() > 2) GTEST_SKIP() << "it is chosen for cores, and this takes a while";
  const Index n = 900;  // Its tiles are those of many cores.
  const Dense b = noise(Type::f64, n, 1, 2);
  const auto solution = [&](const Dense& a, std::string_view method) {
    auto s = solved<double>(a, b, SolveMethod::automatic, {256, 128});
    EXPECT_EQ(s.report().method, method);
    expect_solution(Type::f64, a, b, dense_of(s.x()));
    return s;
  };
  Dense a = noise(Type::f64, n, n);
  EXPECT_LT(norm1(b - a * dense_of(solution(a, "mixed").x())), norm1(b - a * lapack_solution(a, b)));
  for (Index i = 0; i < n; ++i) a(i, 600) = a(i, 601) + (1e-9 * a(i, 600));
  EXPECT_THAT(solution(a, "lu").fallback(), HasSubstr("stalled"));
  EXPECT_EQ(solution({n, n, [&](Index i, Index j) { return std::abs(i - j) < 3 ? a(i, j) : 0; }}, "lu").fallback(), "");
}

TEST(Solve, ChoosesMixedLaterForADefiniteMatrixAndStopsAtRounding) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "it is chosen for cores";
  for (const auto& [n, method] : {std::pair{Index{300}, "cholesky"}, {400, "mixed"}}) {
    const Dense entries = noise(Type::f64, n, n);
    const Dense a(n, n, [&](Index i, Index j) { return i == j ? 100 : entries(i, j) + entries(j, i); });
    const Dense b = noise(Type::f64, n, 1, 2);
    const auto s = solved<double>(a, b, SolveMethod::automatic, 128);
    EXPECT_EQ(s.report().method, method);
    EXPECT_LE(s.refinements(), 3);
    expect_solution(Type::f64, a, b, dense_of(s.x()));
  }
}

TEST(Solve, ChoosesMixedOnlyToBeAsAccurateAsLapack) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "it is chosen for cores";
  for (const Index n : {256, 300, 350, 400}) {
    const Dense a = noise(Type::f64, n, n);
    const Dense b = noise(Type::f64, n, 1, 2);
    const auto s = solved<double>(a, b, SolveMethod::automatic, 128);
    EXPECT_EQ(s.report().method, "mixed");
    EXPECT_LT(norm1(b - a * dense_of(s.x())), norm1(b - a * lapack_solution(a, b)));
  }
}

TEST(Solve, SaysWhenRefinementFallsBack) {
  const Dense hilbert(9, 9, [](Index i, Index j) { return 1 / static_cast<double>(i + j + 1); });
  const Dense rounded(2, 2, [](Index i, Index j) { return 1 + (i * j == 1 ? 1e-10 : 0); });
  for (const auto& [a, reason] : {std::pair{hilbert, "stalled"}, {rounded, "could not factor"}}) {
    const auto s = solved<double>(a, ones(a.rows), SolveMethod::mixed, 4);
    EXPECT_EQ(s.report().method, "cholesky");
    EXPECT_THAT(s.fallback(), HasSubstr(reason));
    expect_solution(Type::f64, a, ones(a.rows), dense_of(s.x()));
  }
  // TF32 in the attempt that was given up does not blur the verdict of the next.
  EXPECT_EQ(solve(matrix_of<double>(hilbert, small_tiles(2)), matrix_of<double>(ones(9)),
                  {.method = SolveMethod::mixed, .tf32 = true})
                .rank(),
            9);
  EXPECT_THAT(solved<float>(eye(2, 2), ones(2), SolveMethod::mixed).fallback(), HasSubstr("single precision"));
}

// Its condition number is 1e19, but no change in the last bits of its entries matters.
TEST(Solve, DoesNotCallATriangleSingular) {
  const Dense a(60, 60, [](Index i, Index j) { return i == j ? 1 : -static_cast<double>(i < j); });
  const Dense x(60, 1, [](Index i, Index) { return std::ldexp(1.0, 59 - static_cast<int>(i)); });
  EXPECT_EQ(dense_of(solved<double>(a, ones(60), SolveMethod::mixed, 32).x()), x);
}

TEST(Solve, SendsVectorsAndNotFactorsForFewRightHandSides) {
  if (ctx().ranks() == 1) GTEST_SKIP() << "needs several ranks";
  const Index n = 256;
  const Dense a = noise(Type::f64, n, n);
  const Index to_factor = lu(matrix_of<double>(a, small_tiles(64))).report().bytes_sent;
  const auto s = solved<double>(a, ones(n), SolveMethod::lu, 64);
  expect_solution(Type::f64, a, ones(n), dense_of(s.x()));
  EXPECT_LT(s.report().bytes_sent - to_factor, n * n * Index{sizeof(double)} / 2);
}

TEST(Solve, TakesRoundingErrorsAloneForHermitian) {
  const auto method = [](double skew) {
    const Dense a(64, 64, [&](Index i, Index j) { return i == j ? 1 : skew * static_cast<double>(i < j); });
    return solved<float>(a, ones(64), SolveMethod::automatic, 32).report().method;
  };
  EXPECT_EQ(method(1e-7), "cholesky");
  EXPECT_EQ(method(3e-6), "lu");
}

TEST(Solve, EstimatesTheConditionNumber) {
  using enum SolveMethod;
  const Index n = 30;
  const Dense a = second_difference(n);
  const double angle = std::numbers::pi / (n + 1);
  const double rcond = (1 - std::cos(angle)) / (1 + std::cos(angle));
  const auto from_above = testing::AllOf(testing::Gt(0.99 * rcond), testing::Lt(2 * rcond));
  for (const SolveMethod method : {lu, cholesky, qr, pivoted, mixed})
    EXPECT_THAT(solved<double>(a, eye(n, 1), method).rcond(), from_above);
  try {
    (void)solve(matrix_of<double>(a), matrix_of<double>(eye(n, 1)), {.rank_tolerance = 0.1});
    ADD_FAILURE() << "the tolerance was ignored";
  } catch (const Singular& error) {
    EXPECT_THAT(error.rcond(), from_above);
  }
}

// In a process on its own, the calls on single tiles run on the calling thread, and the others on the workers.
TEST(Solve, PassesSmallResultsToLargeCallsAndBack) {
  const Dense a = definite(Type::f64, 20);
  const auto array = array_of<double>(a);
  const auto f = cholesky(view(ctx(), array.data(), 20, 20));
  const Dense b = noise(Type::f64, 20, 400);
  const auto x = f.solve(matrix_of<double>(b, {}));
  expect_solution(Type::f64, a, b, dense_of(x));
  auto inverse = f.inverse();
  copy(matrix_of<double>(eye(3, 3), small_tiles(2)), inverse.block(0, 0, 3, 3));
  EXPECT_EQ(dense_of(inverse.block(0, 0, 3, 3)), eye(3, 3));
  write(inverse, scratch_folder() / "small.npy");
  EXPECT_EQ(dense_of(read<double>(ctx(), scratch_folder() / "small.npy")), dense_of(inverse));
}

TEST(Solve, GivesTheSameBitsWithAnyNumberOfThreads) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "promised for cores only";
  using enum SolveMethod;
  const auto solutions = [](int cpus) {
    const Context context = make_context({.cpus = cpus, .gpus = 0});
    const auto a = matrix_of<double>(definite(Type::f64, 50), small_tiles(16), context);
    const auto b = matrix_of<double>(ones(50), {}, context);
    std::vector<Dense> all;
    for (const SolveMethod method : {lu, cholesky, pivoted, mixed}) all.push_back(dense_of(solve(a, b, {method}).x()));
    return all;
  };
  EXPECT_EQ(solutions(3), solutions(1));
}

TEST(Solve, WritesOverItsRightHandSideOnlyOnSuccess) {
  const Dense a = regular(Type::f64, 13);
  const Dense b = noise(Type::f64, 13, 2, 2);
  auto array = array_of<double>(b);
  const auto both = view(ctx(), array.data(), 13, 2);
  EXPECT_THROW(solve_into(both, Matrix<double>(ctx(), 13, 13), both), Singular);
  EXPECT_EQ(dense_of(array, 13, 2), b);
  EXPECT_EQ(solve_into(both, matrix_of<double>(a), both).rank(), 13);
  expect_solution(Type::f64, a, b, dense_of(array, 13, 2));
}

TEST(Solve, RefusesBadArgumentsBeforeChangingAnything) {
  const Dense a = regular(Type::f64, 13);
  auto matrix = matrix_of<double>(a);
  Dense b = noise(Type::f64, 13, 2);
  b(12, 1) = NAN;
  const auto message = [&](const Dense& rhs, const SolveOptions& options) {
    return thrown<InvalidArgument>([&] { (void)solve(overwrite(matrix), matrix_of<double>(rhs), options); });
  };
  EXPECT_EQ(message(b, {}), "solve: B has a NaN at row 12, column 1 (counting from 0)");
  EXPECT_EQ(message(Dense(12, 1), {}), "solve: A has 13 rows, but B has 12");
  EXPECT_THAT(message(Dense(13, 1), {.tile = -1}), HasSubstr("tile size is -1"));
  EXPECT_THAT(message(Dense(13, 1), {.grid = {7, 1}}), HasSubstr("a 7 x 1 grid"));
  for (const double wrong : {std::nan(""), -1e-9, 1.0})
    EXPECT_THAT(message(Dense(13, 1), {.rank_tolerance = wrong}), HasSubstr("rank_tolerance"));
  EXPECT_THAT(message(b, {.method = SolveMethod::lu}), HasSubstr("B has a NaN"));
  EXPECT_THAT(message(Dense(13, 1), {.method = SolveMethod::cholesky}), HasSubstr("needs a Hermitian matrix"));
  EXPECT_EQ(dense_of(matrix), a);
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)solved<double>(Dense(3, 2), Dense(3, 1), SolveMethod::lu); }),
              HasSubstr("needs a square matrix"));

  Dense wide(2, 9);
  wide(1, 7) = NAN;
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)solved<double>(wide, Dense(2, 1)); }), HasSubstr("row 1, column 7"));
}

}  // namespace
}  // namespace tegula::test
