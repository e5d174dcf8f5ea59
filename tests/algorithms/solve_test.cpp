#include <array>
#include <numbers>

#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

Dense column(const std::vector<Wide>& entries) {
  return {std::ssize(entries), 1, [&](Index i, Index) { return entries[static_cast<std::size_t>(i)]; }};
}

/// A well-conditioned matrix.
Dense regular(Type type, Index n) { return noise(type, n, n) - Wide{8} * eye(n, n); }

template <Scalar T>
Solution<T> solved(const Dense& a, const Dense& b, TileSize tile = 8) {
  return solve(matrix_of<T>(a, small_tiles(tile)), matrix_of<T>(b, small_tiles(5)));
}

/// Expects each entry to have its own relative accuracy.
void expect_entries(Type type, const Dense& x, const Dense& expected) {
  const Dense relative(x.rows, x.cols, [&](Index i, Index j) { return (x(i, j) / expected(i, j)) - 1.0; });
  EXPECT_LT(ratio(type, relative, 1, x.rows * x.rows), threshold);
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

TYPED_TEST(SolveTest, RefusesARankDeficientMatrix) {
  using T = TypeParam;
  const Dense by_rows(3, 3, [](Index i, Index j) { return static_cast<double>((3 * i) + j + 1); });
  const Dense dependent(6, 3, [](Index i, Index j) {
    return (j != 1 ? 1.0 : 0.0) + (j == 0 ? 0.0 : 1 - (2.0 * static_cast<double>(i % 2)));
  });
  const Dense path(21, 21, [](Index i, Index j) {  // A path's Laplacian, whose edge k has the weight (k + 1) / 7.
    const auto weight = [](Index k) { return k < 0 || k >= 20 ? 0 : static_cast<double>(k + 1) / 7; };
    return i == j ? weight(i - 1) + weight(i) : -static_cast<double>(std::abs(i - j) == 1) * weight(std::min(i, j));
  });
  const Dense ones(200, 2, [](Index, Index j) { return 0.1 * static_cast<double>(1 + (2 * j)); });
  for (const Dense& a : {by_rows, dependent, op(Op::adjoint, dependent), path, ones, Dense(4, 4)}) {
    const TileSize tile = a.rows > 10 ? 16 : 2;
    EXPECT_THAT(thrown<Singular>([&] { (void)solved<T>(a, eye(a.rows, 1), tile); }),
                HasSubstr("reciprocal condition number is about"));
    EXPECT_THROW((void)qr(matrix_of<T>(a, small_tiles(tile))).solve(matrix_of<T>(eye(a.rows, 1))), Singular);
  }
}

TYPED_TEST(SolveTest, DoesNotMistakeScaleForRank) {
  using T = TypeParam;
  const Index n = 18;
  const double big = std::same_as<Real<T>, float> ? 0x1p50 : 0x1p400;
  const auto unit = [&](Index k) { return std::pow(big, static_cast<double>((k % 3) - 1)); };
  const Dense full = regular(type_of<T>, n);
  const Dense banded(n, n, [&](Index i, Index j) { return std::abs(i - j) <= 1 ? full(i, j) : 0; });
  const Dense ones(n, 1, [](Index, Index) { return 1.0; });

  for (const Dense& a : {full, banded}) {
    const Dense b = a * ones;
    const Dense by_columns(n, n, [&](Index i, Index j) { return a(i, j) * unit(j); });
    expect_entries(type_of<T>, dense_of(solved<T>(by_columns, b).x()),
                   {n, 1, [&](Index i, Index) { return 1 / unit(i); }});
    const auto by_rows = [&](const Dense& x) {
      return Dense(x.rows, x.cols, [&](Index i, Index j) { return x(i, j) * unit(i); });
    };
    expect_entries(type_of<T>, dense_of(solved<T>(by_rows(a), by_rows(b)).x()), ones);

    const Dense wide = a.block(0, 0, 7, n);
    const Dense x = dense_of(solved<T>(by_rows(wide), by_rows(b.block(0, 0, 7, 1))).x());
    expect_solution(type_of<T>, wide, b.block(0, 0, 7, 1), x);
  }
}

TYPED_TEST(SolveTest, IsAsAccurateAtTheEndsOfTheRange) {
  using T = TypeParam;
  const double big = std::same_as<Real<T>, float> ? 0x1p100 : 0x1p1000;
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
  const Dense ones(12, 1, [](Index, Index) { return 1.0; });
  expect_entries(Type::c64, dense_of(solved<std::complex<float>>(imaginary, ones).x()), Wide{0, -0.5} * ones);
}

TEST(Solve, FitsAPolynomialOfVeryUnevenColumns) {
  const Dense a(
      41, 6, [](Index i, Index j) { return std::pow(1000.0 * static_cast<double>(i - 20), static_cast<double>(j)); });
  const Dense x(6, 1, [](Index i, Index) { return std::pow(20'000.0, -static_cast<double>(i)); });
  const auto s = solved<double>(a, a * x);
  EXPECT_GT(s.rcond(), 1e-2);
  expect_entries(Type::f64, dense_of(s.x()), x);
}

TEST(Solve, EstimatesTheConditionNumber) {
  const Index n = 30;
  const Dense a(n, n, [](Index i, Index j) { return i == j ? 2.0 : -static_cast<double>(std::abs(i - j) == 1); });
  const double angle = std::numbers::pi / (n + 1);
  const double rcond = (1 - std::cos(angle)) / (1 + std::cos(angle));
  EXPECT_THAT(solved<double>(a, eye(n, 1)).rcond(), testing::AllOf(testing::Gt(0.99 * rcond), testing::Lt(2 * rcond)));
  try {
    (void)solve(matrix_of<double>(a), matrix_of<double>(eye(n, 1)), {.rank_tolerance = 0.1});
    ADD_FAILURE() << "the tolerance was ignored";
  } catch (const Singular& error) {
    EXPECT_NEAR(error.rcond(), rcond, rcond);
  }
}

TEST(Solve, WritesOverItsRightHandSideOnlyOnSuccess) {
  const Dense a = regular(Type::f64, 13);
  const Dense b = noise(Type::f64, 13, 2, 2);
  auto array = array_of<double>(b);
  const auto both = view(ctx(), array.data(), 13, 2);
  EXPECT_THROW(solve(Matrix<double>(ctx(), 13, 13), both, both), Singular);
  EXPECT_EQ(dense_of(array, 13, 2), b);
  EXPECT_EQ(solve(matrix_of<double>(a), both, both).rank(), 13);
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
  EXPECT_THAT(message(Dense(13, 1), {.rank_tolerance = NAN}), HasSubstr("rank_tolerance"));
  EXPECT_EQ(dense_of(matrix), a);

  Dense wide(2, 9);
  wide(1, 7) = NAN;
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)solved<double>(wide, Dense(2, 1)); }), HasSubstr("row 1, column 7"));
}

}  // namespace
}  // namespace tegula::test
