#include <array>
#include <cmath>

#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

template <Scalar T>
Solution<T> least_norm(const Dense& a, const Dense& b, TileSize tile = 8) {
  return solve(matrix_of<T>(a, small_tiles(tile)), matrix_of<T>(b, small_tiles(5)),
               {.method = a.rows == a.cols ? SolveMethod::pivoted : SolveMethod::automatic});
}

void expect_close(Type type, const Dense& x, const Dense& expected) {
  EXPECT_LT(ratio(type, x - expected, norm1(expected), 4 * x.rows), threshold);
}

TEGULA_TYPED_SUITE(SolveAnyRank);

TYPED_TEST(SolveAnyRank, GivesTheLeastNormForEveryShape) {
  using T = TypeParam;
  for (const auto& [m, n, rank] : {std::array<Index, 3>{26, 19, 9}, {19, 19, 9}, {12, 27, 5}, {70, 4, 1}}) {
    SCOPED_TRACE(testing::Message() << m << " x " << n);
    const Dense left = integers(type_of<T>, m, rank, 1);
    const Dense right = integers(type_of<T>, rank, n, 2);
    const Dense b = noise(type_of<T>, m, 2, 3);
    const Dense expected = lapack_solution(right, lapack_solution(left, b));
    const auto s = least_norm<T>(left * right, b);
    EXPECT_EQ(s.rank(), rank);
    EXPECT_EQ(s.report().method, "pivoted");
    expect_close(type_of<T>, dense_of(s.x()), expected);
    expect_close(type_of<T>, dense_of(least_norm<T>(left * right, b, 100).x()), expected);

    const auto f = qr(matrix_of<T>(left * right), {.method = QrMethod::pivoted});
    EXPECT_EQ(f.rank(), rank);
    expect_close(type_of<T>, dense_of(f.solve(matrix_of<T>(b))), expected);
    EXPECT_THROW((void)qr(matrix_of<T>(left * right)).solve(matrix_of<T>(b)), Singular);
  }
}

TYPED_TEST(SolveAnyRank, HasTheClosedForms) {
  using T = TypeParam;
  const Dense dependent(6, 3, [](Index i, Index j) {
    return (j != 1 ? 1.0 : 0.0) + (j == 0 ? 0.0 : 1 - (2.0 * static_cast<double>(i % 2)));
  });
  const auto s = least_norm<T>(dependent, eye(6, 1), 2);
  EXPECT_EQ(s.rank(), 2);
  expect_entries(type_of<T>, dense_of(s.x()), {3, 1, [](Index i, Index) { return i == 2 ? 1.0 / 9 : 1.0 / 18; }});

  const auto zero = least_norm<T>(Dense(5, 3), eye(5, 1), 2);
  EXPECT_EQ(zero.rank(), 0);
  EXPECT_EQ(dense_of(zero.x()), Dense(3, 1));
  EXPECT_THROW(solve(matrix_of<T>(dependent), matrix_of<T>(eye(6, 1)), {.method = SolveMethod::qr}), Singular);
}

// Each column comes twice, with the sizes d and 2 d, so the pair shares its coefficient z as z/(5 d) and 2 z/(5 d).
TYPED_TEST(SolveAnyRank, MinimisesTheNormOfTheUnscaledSolution) {
  using T = TypeParam;
  const auto unit = units(type_of<T>);
  for (const Index m : {6, 20}) {
    const Dense basis = noise(type_of<T>, m, 6) - Wide{4} * eye(m, 6);
    const auto times = [](Index j) { return j < 6 ? 1.0 : 2.0; };
    const Dense a(m, 12, [&](Index i, Index j) { return basis(i, j % 6) * unit(j) * times(j); });
    const auto s = least_norm<T>(a, basis * Dense(6, 1, [](Index, Index) { return 1.0; }), 4);
    EXPECT_EQ(s.rank(), 6);
    expect_entries(type_of<T>, dense_of(s.x()), {12, 1, [&](Index j, Index) { return times(j) / (5 * unit(j)); }});
  }
}

TYPED_TEST(SolveAnyRank, KeepsRowsOfVeryDifferentWeights) {
  using T = TypeParam;
  // Two heavy rows, a few of middle weight and the light rest: it takes all three kinds to settle nine unknowns.
  const auto weight = [unit = units(type_of<T>)](Index i) {
    return unit(i % 10 == 9 ? 2 : static_cast<Index>(i % 7 == 3));
  };
  const Dense a = integers(type_of<T>, 25, 9);
  const Dense x(9, 1, [](Index, Index) { return 1.0; });
  const auto s = least_norm<T>(scaled(a, weight), scaled(a * x, weight));
  EXPECT_EQ(s.rank(), 9);
  expect_entries(type_of<T>, dense_of(s.x()), x);
}

TEST(SolveRank, LeavesTheWeightsInTheResidual) {
  const Dense a(2, 2, [](Index i, Index) { return i == 0 ? 1.0 : 64.0; });
  const Dense expected(2, 1, [](Index, Index) { return 0.5 / (1 + (64.0 * 64)); });
  expect_entries(Type::f64, dense_of(least_norm<double>(a, eye(2, 1)).x()), expected);
}

TEST(SolveRank, KeepsASmallRowThatAloneSettlesAnUnknown) {
  Dense a(3, 2, [](Index i, Index j) { return static_cast<double>((i == 0) == (j == 1)); });
  a(0, 1) = 0x1p-70;
  const Dense x(2, 1, [](Index, Index) { return 1.0; });
  expect_entries(Type::f64, dense_of(least_norm<double>(a, a * x).x()), x);
}

TEST(SolveRank, DoesNotCountARowOfRoundingErrors) {
  const Dense left = scaled(integers(Type::f64, 20, 4), [](Index i) { return i == 7 ? 0 : 1; });
  const Dense right = integers(Type::f64, 4, 5, 2);
  const Dense errors = scaled(noise(Type::f64, 20, 5), [](Index i) { return i == 7 ? 1e-15 : 0; });
  const Dense b = noise(Type::f64, 20, 1, 3);
  const auto s = least_norm<double>(left * right - errors, b);
  EXPECT_EQ(s.rank(), 4);
  expect_close(Type::f64, dense_of(s.x()), lapack_solution(right, lapack_solution(left, b)));
}

TEST(SolveRank, IsNotHiddenByManyColumns) {
  const auto a = generate<float>(ctx(), 2, 2000, [](Index, Index) { return 1.0F; });
  const auto s = solve(a, a.block(0, 0, 2, 1), {.rank_tolerance = 0.1});
  EXPECT_EQ(s.rank(), 1);
  expect_close(Type::f32, dense_of(s.x()), {2000, 1, [](Index, Index) { return 1.0 / 2000; }});
}

TEST(SolveRank, OfAWideMatrixDoesNotDependOnItsColumnsUnderQr) {
  const Dense a(2, 3, [](Index i, Index j) { return j == 0 ? 1 : 0x1p-80 * static_cast<double>(j == i + 1); });
  EXPECT_EQ(solve(matrix_of<double>(a), matrix_of<double>(eye(2, 1)), {.method = SolveMethod::qr}).rank(), 2);
  EXPECT_THROW(solve(Matrix<double>(ctx(), 2, 3), matrix_of<double>(eye(2, 1)), {.method = SolveMethod::qr}), Singular);
}

TEST(SolveRank, FollowsTheCallersTolerance) {
  const Dense a = (integers(Type::f64, 30, 4) * integers(Type::f64, 4, 20, 2)) - Wide{1e-7} * noise(Type::f64, 30, 20);
  const auto matrix = matrix_of<double>(a);
  const auto b = matrix_of<double>(eye(30, 1));
  EXPECT_EQ(solve(matrix, b).rank(), 20);
  EXPECT_EQ(solve(matrix, b, {.rank_tolerance = 1e-6}).rank(), 4);
  EXPECT_EQ(qr(matrix).rank(1e-6), 4);
}

// Its columns all have norm one and its diagonal falls gently, but one singular value is below 1e-17.
TEST(QrPivoted, FindsTheRankOfKahansMatrix) {
  const Index n = 60;
  const double sine = 0.8;
  const Dense a(n, n, [&](Index i, Index j) {
    return std::pow(sine, static_cast<double>(i)) * (i == j ? 1 : -0.6 * static_cast<double>(i < j));
  });
  for (const Index tile : {16, 64}) {
    const auto f = qr(matrix_of<double>(a, small_tiles(tile)), {.method = QrMethod::pivoted});
    const Dense r = dense_of(f.r());
    EXPECT_LT(std::abs(r(n - 1, n - 1)), 1e-15);
    EXPECT_GT(std::abs(r(n - 2, n - 2)), 1e-7);
    EXPECT_EQ(f.rank(), n - 1);
  }
}

TEST(QrPivoted, OrdersGradedColumnsAndFollowsItsSeed) {
  const auto size = [](Index j) { return std::ldexp(1.0, 900 - (12 * static_cast<int>((j * 7) % 30))); };
  const auto graded = qr(matrix_of<double>(scaled(noise(Type::f64, 40, 30), {}, size)), {.method = QrMethod::pivoted});
  for (Index k = 0; const Index j : graded.permutation()) EXPECT_EQ((j * 7) % 30, k++);
  EXPECT_EQ(graded.rank(), 30);

  const auto a = matrix_of<double>(noise(Type::f64, 20, 20));
  const auto with = [&](std::uint64_t seed) {
    return qr(a, {.method = QrMethod::pivoted, .seed = seed}).permutation();
  };
  EXPECT_EQ(with(1), with(1));
  EXPECT_NE(with(1), with(2));
}

}  // namespace
}  // namespace tegula::test
