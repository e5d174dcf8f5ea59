#include <cmath>
#include <numbers>

#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

Dense hermitian_noise(Type type, Index n) {
  const Dense a = noise(type, n, n);
  return {n, n, [&](Index i, Index j) { return i == j ? a(i, i).real() : (i > j ? a(i, j) : std::conj(a(j, i))); }};
}

template <Scalar T>
void expect_eigh(const Dense& a, const Eigh<T>& e) {
  expect_eigenpairs(type_of<T>, a, values_of(e), dense_of(e.vectors()));
  const Values all = lapack_eigenvalues(a);
  const auto first = all.begin() + e.first();
  expect_values(type_of<T>, values_of(e), {first, first + std::ssize(e.values())}, a.rows, norm1(a));
}

/// For a well-conditioned B.
void expect_generalized(Type type, const Dense& a, const Dense& b, const Values& values, const Dense& x) {
  EXPECT_TRUE(std::ranges::is_sorted(values));
  const Dense stretched = b * x * diagonal_matrix(values, x.cols, x.cols);
  EXPECT_LT(ratio(type, a * x - stretched, norm1(a) * norm1(x), a.rows), threshold);
  EXPECT_LT(ratio(type, eye(x.cols, x.cols) - op(Op::adjoint, x) * b * x, 1, a.rows), threshold);
}

TEGULA_TYPED_SUITE(EighTest);

TYPED_TEST(EighTest, IsSoundForEverySizeGridAndTriangle) {
  Uplo uplo = Uplo::lower;
  for (const Index n : {0, 1, 2, 16, 17, 18, 35}) {
    const Dense a = hermitian_noise(type_of<TypeParam>, n);
    for (const Grid grid : grids()) {
      SCOPED_TRACE(testing::Message() << n << ", grid rows " << grid.rows);
      uplo = uplo == Uplo::lower ? Uplo::upper : Uplo::lower;
      const auto e = eigh(matrix_of<TypeParam>(triangle_of(a, uplo, NAN), {8, grid}), {.uplo = uplo});
      EXPECT_EQ(std::ssize(e.values()), n);
      expect_eigh(a, e);
      if (n > 20) expect_placed(e.report());
    }
  }
}

// A row of ranks joins the rows of such tiles into stripes, and the longer band is dealt out for the chase.
TYPED_TEST(EighTest, IsSoundInTallTiles) {
  const bool on_cores = ctx().gpus() == 0;
  const Dense a = hermitian_noise(type_of<TypeParam>, on_cores ? 211 : 60);
  const TileSize tile = on_cores ? TileSize{100, 19} : TileSize{33, 7};
  for (const Grid grid : {grids().front(), grids().back()})
    expect_eigh(a, eigh(matrix_of<TypeParam>(triangle_of(a, Uplo::lower, NAN), {tile, grid})));
}

TYPED_TEST(EighTest, IsSoundForHardSpectra) {
  for (const auto& [name, a] : hermitian_families(type_of<TypeParam>, is_quick() ? 70 : 44)) {
    SCOPED_TRACE(name);
    expect_eigh(a, eigh(matrix_of<TypeParam>(a, small_tiles(is_quick() ? 7 : 16))));
  }
}

TYPED_TEST(EighTest, AndTheSvdAreSoundInOneRowOfTilesOverAllRanks) {
  const Type type = type_of<TypeParam>;
  const Dense a = hermitian_noise(type, 23);
  const Distribution layout{{23, 5}, grids().front()};
  expect_eigh(a, eigh(matrix_of<TypeParam>(triangle_of(a, Uplo::lower, NAN), layout)));
  const auto d = svd(matrix_of<TypeParam>(a, layout));
  expect_triplets(type, a, values_of(d), dense_of(d.u()), dense_of(d.vh()));
}

TYPED_TEST(EighTest, IsSoundForHardSpectraInOneRowOfTiles) {
  for (const Index n : is_quick() ? std::vector<Index>{2, 3, 16, 45} : std::vector<Index>{19}) {
    const Distribution layout{{n, n == 16 ? n : 7}, {1, 1}, 0, 0, {ctx().ranks() - 1}};
    for (const auto& [name, a] : hermitian_families(type_of<TypeParam>, n)) {
      SCOPED_TRACE(name);
      expect_eigh(a, eigh(matrix_of<TypeParam>(triangle_of(a, Uplo::lower, NAN), layout)));
    }
  }
}

TYPED_TEST(EighTest, FindsTheSameValuesWithoutVectorsInEitherPlace) {
  const Dense a = hermitian_noise(type_of<TypeParam>, 30);
  const auto matrix = matrix_of<TypeParam>(a);
  const auto on_host = eigh(matrix, {.vectors = Vectors::none, .placement = Placement::host});
  EXPECT_EQ(on_host.vectors().cols(), 0);
  expect_values(type_of<TypeParam>, values_of(on_host), lapack_eigenvalues(a), 30);
  const EighOptions options{.vectors = Vectors::none, .subset = IndexRange{3, 30}, .placement = Placement::device};
  if (ctx().gpus() == 0) {
    EXPECT_EQ(on_host.values(), eigh(matrix).values());
    EXPECT_THAT(thrown<InvalidArgument>([&] { (void)eigh(matrix, options); }), HasSubstr("no GPU"));
    return;
  }
  const auto on_device = eigh(matrix, options);
  EXPECT_EQ(on_device.report().stages.back().name, "bisection");
  expect_values(type_of<TypeParam>, values_of(on_device), {on_host.values().begin() + 3, on_host.values().end()}, 30);
}

TYPED_TEST(EighTest, SolvesTheGeneralizedProblemFromBOrItsFactor) {
  using T = TypeParam;
  const Index n = 21;
  const Dense a = hermitian_noise(type_of<T>, n);
  const Dense b = definite(type_of<T>, n);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const auto half = matrix_of<T>(triangle_of(b, uplo, NAN), small_tiles(5));
    const auto all = eigh(matrix_of<T>(triangle_of(a, uplo, NAN)), half, {.uplo = uplo});
    expect_generalized(type_of<T>, a, b, values_of(all), dense_of(all.vectors()));
    const auto some = eigh(matrix_of<T>(a), cholesky(half, {.uplo = uplo}), {.subset = IndexRange{0, 4}});
    expect_generalized(type_of<T>, a, b, values_of(some), dense_of(some.vectors()));
    expect_values(type_of<T>, values_of(some), {all.values().begin(), all.values().begin() + 4}, n);
  }
}

TYPED_TEST(EighTest, IsNotMisledByTheUnitsOfB) {
  using T = TypeParam;
  const auto unit = units(type_of<T>);
  const Dense a = hermitian_noise(type_of<T>, 12);
  const Dense b = definite(type_of<T>, 12);
  const auto e = eigh(matrix_of<T>(scaled(a, unit, unit)), matrix_of<T>(scaled(b, unit, unit)));
  expect_generalized(type_of<T>, a, b, values_of(e), scaled(dense_of(e.vectors()), unit));
}

TYPED_TEST(EighTest, WorksInTheCallersMemoryWithLargeTiles) {
  using T = TypeParam;
  const Index n = is_quick() ? 401 : 40;  // Past the orders that get the narrowest band.
  const Dense a = hermitian_noise(type_of<T>, n);
  auto array = array_of<T>(triangle_of(a, Uplo::lower, 7));
  const auto memory = view(ctx(), array.data(), n, n);
  (void)eigh(overwrite(memory), {.subset = IndexRange{0, 1}});
  EXPECT_EQ(dense_of(array, n, n), triangle_of(dense_of(array, n, n), Uplo::lower, 7));

  std::ranges::copy(array_of<T>(a), array.begin());
  const auto e = eigh_into(memory, overwrite(memory), {.tile = {200, 0}});  // So there are two stages.
  expect_eigenpairs(type_of<T>, a, values_of(e), dense_of(array, n, n));
}

TEST(Eigh, OfTheMinimumMatrixIsTheClosedFormOnEveryGrid) {
  const Dense a(77, 77, [](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); });
  Values expected;
  for (int k = 77; k > 0; --k) expected.push_back(0.25 / std::pow(std::sin((2 * k - 1) * std::numbers::pi / 310), 2));
  for (const Grid grid : grids()) {
    for (const Index tile : {ctx().gpus() > 0 ? 24 : 8, 100}) {
      const auto e = eigh(matrix_of<double>(a, {tile, grid}));
      expect_values(Type::f64, values_of(e), expected, 77);
      expect_eigenpairs(Type::f64, a, values_of(e), dense_of(e.vectors()));
    }
  }
}

TEST(Eigh, IsAsAccurateAtTheEndsOfTheRange) {
  const Index n = is_quick() ? 300 : 46;
  for (const double size : {1.0, 0x1p1000, 0x1p-1000}) {
    Values expected;
    for (Index k = 1; k <= n; ++k)
      expected.push_back(size *
                         (2 - (2 * std::cos(static_cast<double>(k) * std::numbers::pi / static_cast<double>(n + 1)))));
    const auto a = matrix_of<double>(size * second_difference(n), small_tiles(n / 3));
    expect_values(Type::f64, values_of(eigh(a, {.vectors = Vectors::none})), expected, 4);
  }
  const Dense largest(2, 2, [](Index, Index) { return 0x1.8p1023; });
  EXPECT_THAT(thrown<NumericalError>([&] { (void)eigh(matrix_of<double>(largest)); }), HasSubstr("overflows"));
}

TEST(Eigh, TakesAFactorOfBThatLiesInABlockOfALargerMatrix) {
  const Dense a = hermitian_noise(Type::f64, 13);
  const Dense b = definite(Type::f64, 20);
  auto whole = matrix_of<double>(b);
  const auto e = eigh(matrix_of<double>(a), cholesky(overwrite(whole.block(3, 3, 13, 13))));
  expect_generalized(Type::f64, a, b.block(3, 3, 13, 13), values_of(e), dense_of(e.vectors()));
}

TEST(Eigh, SplitsOnlyTheCoupledPair) {
  const Dense a(16, 16, [](Index i, Index j) {
    return static_cast<double>(i == j ? i + 1 : static_cast<Index>(i * j == 56 && i + j == 15));
  });
  const auto e = eigh(matrix_of<double>(a, small_tiles(4)));
  const double shift = std::sqrt(5) / 2;
  expect_values(Type::f64, values_of(e), {1, 2, 3, 4, 5, 6, 7, 8.5 - shift, 8.5 + shift, 10, 11, 12, 13, 14, 15, 16},
                1);
  expect_eigh(a, e);
}

TEST(Eigh, SelectsByIndexOrByValue) {
  const Dense a = hermitian_noise(Type::c128, 37);
  const auto matrix = matrix_of<Wide>(a);
  const Values all = lapack_eigenvalues(a);
  const auto by_index = eigh(matrix, {.subset = IndexRange{30, 37}});
  EXPECT_EQ(std::pair(by_index.first(), by_index.vectors().cols()), std::pair(Index{30}, Index{7}));
  expect_eigh(a, by_index);

  auto x = matrix_of<Wide>(eye(37, 37), small_tiles(5));
  const auto by_value = eigh_into(x.view(), matrix, {.subset = ValueRange{all[4] + 1e-6, all[13] + 1e-6}});
  EXPECT_EQ(by_value.first(), 5);
  expect_eigenpairs(Type::c128, a, values_of(by_value), dense_of(x).block(0, 0, 37, 9));
  EXPECT_EQ(dense_of(x).block(0, 9, 37, 28), eye(37, 37).block(0, 9, 37, 28));

  const auto exact = matrix_of<double>(diagonal_matrix({3, 1, 2, 2}, 4, 4));
  EXPECT_THAT(eigh(exact, {.subset = ValueRange{1, 2}}).values(), testing::ElementsAre(2, 2));
  EXPECT_EQ(eigh(exact, {.subset = ValueRange{3, INFINITY}}).vectors().cols(), 0);
}

TEST(Eigh, AndTheSvdGiveTheSameBitsWithAnyNumberOfThreads) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "promised for cores only";
  const auto bases = [](int cpus) {
    const Index n = is_quick() ? 400 : 60;
    const auto a = random<double>(make_context({.cpus = cpus, .gpus = 0}), n, n, 1, small_tiles(n / 4));
    const auto d = svd(a);
    return std::array{gather(eigh(a).vectors()), gather(d.u()), gather(d.vh())};
  };
  EXPECT_TRUE(bases(3) == bases(1));
}

TEST(Eigh, ReportsEachStage) {
  const auto e = eigh(matrix_of<double>(second_difference(20)), matrix_of<double>(definite(Type::f64, 20)));
  std::vector<std::string> names;
  double seconds = 0;
  for (const Stage& stage : e.report().stages) {
    names.push_back(stage.name);
    seconds += stage.seconds;
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"cholesky", "band", "chase", "secular equations", "back through B"}));
  EXPECT_NEAR(seconds, e.report().seconds, 1e-9);
}

TEST(Eigh, RefusesWhatItCannotDoAndLosesNothing) {
  const Dense a = hermitian_noise(Type::f64, 12);
  auto matrix = matrix_of<double>(a);
  const auto refusal = [&](const Dense& b, const EighOptions& options) {
    return thrown<InvalidArgument>([&] { (void)eigh(std::move(matrix), matrix_of<double>(b), options); });
  };
  Dense b = eye(12, 12);
  EXPECT_THAT(refusal(eye(3, 3), {}), HasSubstr("must be 12 x 12"));
  EXPECT_THAT(refusal(b, {.subset = IndexRange{3, 13}}), HasSubstr("within [0, 12)"));
  EXPECT_THAT(refusal(b, {.subset = ValueRange{NAN, 1}}), HasSubstr("numbers in order"));
  b(2, 10) = 0.5;
  EXPECT_THAT(refusal(b, {.check_hermitian = true}), HasSubstr("B is not Hermitian"));
  EXPECT_THROW((void)eigh(matrix_of<double>(noise(Type::f64, 3, 3)), {.check_hermitian = true}), NotHermitian);
  b(2, 10) = NAN;
  EXPECT_THAT(refusal(b, {.uplo = Uplo::upper}), HasSubstr("B has a NaN at row 2, column 10"));
  b(9, 9) = -1;
  EXPECT_THAT(thrown<NotPositiveDefinite>([&] { (void)eigh(std::move(matrix), matrix_of<double>(b)); }),
              testing::AllOf(HasSubstr("B is not positive definite"), HasSubstr("pivot 9 ")));
  EXPECT_EQ(dense_of(matrix), a);
}

}  // namespace
}  // namespace tegula::test
