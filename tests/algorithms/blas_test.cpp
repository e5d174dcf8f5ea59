#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

TEGULA_TYPED_SUITE(BlasTest);

TYPED_TEST(BlasTest, NormsMatchTheirDefinitionsAtAnyScale) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 19, 13);
  double squares = 0;
  double largest = 0;
  for (const Wide x : a.entries) {
    squares += std::norm(x);
    largest = std::max(largest, std::abs(x));
  }
  const double big = std::same_as<Real<T>, float> ? 0x1p100 : 0x1p1000;
  for (const double s : {1.0, big, 1 / big}) {
    const auto owned = matrix_of<T>(s * a);
    const auto by_rows = array_of<T>(op(Op::transpose, s * a));
    for (const View<const T>& x :
         {owned.view(), view(ctx(), by_rows.data(), 19, 13, 13, {.layout = Layout::row_major})}) {
      const auto expect = [&](Norm which, double value) {
        EXPECT_NEAR(norm(x, which) / s, value, 20 * epsilon(type_of<T>) * value);
      };
      expect(Norm::frobenius, std::sqrt(squares));
      expect(Norm::one, norm1(a));
      expect(Norm::infinity, norm1(op(Op::transpose, a)));
      expect(Norm::max, largest);
    }
  }
  EXPECT_EQ(norm(Matrix<T>(ctx(), 0, 4)), 0);
}

TYPED_TEST(BlasTest, SolvesWithEveryTriangleAndIgnoresTheOther) {
  using T = TypeParam;
  const Index n = 13;
  const Dense full = Wide{0.25} * noise(type_of<T>, n, n) - Wide{2} * eye(n, n);
  for (int bits = 0; bits < 24; ++bits) {
    const auto uplo = static_cast<Uplo>(bits % 2);
    const TriangularOptions how{static_cast<Side>(bits / 2 % 2), static_cast<Op>(bits / 8),
                                static_cast<Diagonal>(bits / 4 % 2)};
    const auto read = [&](Index i, Index j) {
      return i == j ? how.diagonal == Diagonal::stored : (i < j) == (uplo == Uplo::upper);
    };
    const Dense stored(n, n, [&](Index i, Index j) { return read(i, j) ? full(i, j) : NAN; });
    const Dense a =
        op(how.op, Dense(n, n, [&](Index i, Index j) { return read(i, j) ? full(i, j) : Wide(i == j ? 1 : 0); }));
    const Dense b = how.side == Side::left ? noise(type_of<T>, n, 7, 2) : noise(type_of<T>, 7, n, 2);
    const Dense x = dense_of(
        solve_triangular(uplo, matrix_of<T>(stored, small_tiles({8, 5})), matrix_of<T>(b, small_tiles(5)), how));
    EXPECT_LT(ratio(type_of<T>, b - (how.side == Side::left ? a * x : x * a), norm1(a) * norm1(x), n), threshold)
        << bits;
  }
}

// The entries are small whole numbers and the diagonal is one, so the solution is exact.
TYPED_TEST(BlasTest, SolvesForAFewVectorsOnEachGrid) {
  using T = TypeParam;
  const Dense entries = integers(type_of<T>, 75, 77);
  const Dense x = integers(type_of<T>, 70, 2, 2);
  for (const Grid grid : grids()) {
    for (const TileSize tile : {TileSize{8}, TileSize{50, 9}, TileSize{9, 20}}) {
      const auto a = matrix_of<T>(entries, {tile, grid});
      for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
        Dense triangle = triangle_of(entries.block(5, 7, 70, 70), uplo, 0);
        for (Index i = 0; i < 70; ++i) triangle(i, i) = 1;
        for (const Op how : {Op::none, Op::adjoint}) {
          const auto b = matrix_of<T>(op(how, triangle) * x, {tile, grid});
          EXPECT_EQ(dense_of(solve_triangular(uplo, a.block(5, 7, 70, 70), b, {Side::left, how, Diagonal::unit})), x);
        }
      }
    }
  }
}

TYPED_TEST(BlasTest, SolvesWithSubnormalPivots) {
  using T = TypeParam;
  const double s = std::numeric_limits<Real<T>>::denorm_min();
  const Dense a(12, 12, [&](Index i, Index j) { return i <= j ? s : 0; });
  for (const Side side : {Side::left, Side::right}) {
    for (const Op how : {Op::none, Op::adjoint}) {
      auto x = matrix_of<T>(op(how, a));
      solve_triangular_into(x, Uplo::upper, matrix_of<T>(a), x, {side, how});
      EXPECT_EQ(dense_of(x), eye(12, 12));
    }
  }
}

TEST(Blas, MultipliesIntoOneOfItsFactors) {
  const Dense a = noise(Type::f64, 18, 18);
  auto matrix = matrix_of<double>(a);
  EXPECT_LT(ratio(Type::f64, dense_of(multiply(matrix, matrix)) - a * a, 18, 18), threshold);
  multiply(1.0, matrix, matrix, 0.0, matrix);
  EXPECT_LT(ratio(Type::f64, dense_of(matrix) - a * a, 18, 18), threshold);
}

TEST(Blas, UpdatesABlockThatSharesTilesWithItsFactors) {
  const Dense a = integers(Type::f64, 50, 50);
  const Dense l = a.block(25, 0, 25, 25);
  for (const Grid grid : grids()) {
    auto whole = matrix_of<double>(a, {{10, 20}, grid});
    const auto factor = whole.block(25, 0, 25, 25);
    const auto schur = whole.block(25, 25, 25, 25);
    multiply(-1.0, factor, factor, 1.0, schur, {.op_b = Op::adjoint});
    EXPECT_EQ(dense_of(schur), a.block(25, 25, 25, 25) - l * op(Op::adjoint, l));
    EXPECT_EQ(dense_of(factor), l);
  }
}

TEST(Blas, DoesNotReadTheSumIfBetaIsZero) {
  auto c = matrix_of<double>({9, 9, [](Index, Index) { return NAN; }});
  const auto one = identity<double>(ctx(), 9, 9, small_tiles());
  EXPECT_THAT(thrown<InvalidArgument>([&] { multiply(1.0, one, one, 1.0, c); }), HasSubstr("C has a NaN"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)norm(c); }), HasSubstr("A has a NaN"));
  multiply(1.0, one, one, 0.0, c);
  EXPECT_EQ(dense_of(c), eye(9, 9));
}

TEST(Blas, LosesNothingBetweenExtremeOperandsAndAModestResult) {
  const auto tiny = matrix_of<double>(Wide{0x1p-700} * eye(9, 9));
  Matrix<double> c(ctx(), 9, 9);
  multiply(0x1p1000, tiny, tiny, 0.0, c);
  EXPECT_EQ(dense_of(c), Wide{0x1p-400} * eye(9, 9));

  const std::vector<double> a{0x1p-300, 0, 0x1p800, 1};
  const std::vector<double> b{1, 0x1p-800};
  EXPECT_THAT(gather(solve_triangular(Uplo::upper, view(ctx(), a.data(), 2, 2), view(ctx(), b.data(), 2, 1))),
              testing::ElementsAre(0, 0x1p-800));
}

TEST(Blas, NamesWhatHasNoAnswer) {
  const auto huge = matrix_of<double>({9, 9, [](Index, Index) { return 1e308; }});
  EXPECT_THAT(thrown<NumericalError>([&] { (void)multiply(huge, huge); }), HasSubstr("overflows"));
  EXPECT_THAT(thrown<NumericalError>([&] { (void)norm(huge); }), HasSubstr("overflows"));
  EXPECT_EQ(thrown<InvalidArgument>([&] { (void)multiply(huge, huge.block(0, 0, 8, 2)); }),
            "multiply: op(A) is 9 x 9, but op(B) is 8 x 2");
  Dense a = eye(9, 9);
  a(8, 8) = 0;
  EXPECT_THAT(thrown<Singular>([&] { (void)solve_triangular(Uplo::lower, matrix_of<double>(a), huge); }),
              HasSubstr("diagonal at 8"));
}

}  // namespace
}  // namespace tegula::test
