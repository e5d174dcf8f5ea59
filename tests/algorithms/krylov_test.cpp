#include <cmath>

#include "tests/support/layouts.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

constexpr Index krylov_order = 128;

Distribution krylov_tiles(Grid grid = small_tiles().grid) { return {{40, 24}, grid}; }

/// Some leading values, and then ones that fall fast.
Values leading(Values values, Index count = krylov_order) {
  for (double next = 0.1; std::ssize(values) < count; next /= 3) values.push_back(next);
  return values;
}

Dense with_singular_values(Type type, const Values& values, Index rows, Index cols) {
  return rounded(type, unitary(type, rows, 1) * diagonal_matrix(values, rows, cols) * unitary(type, cols, 2));
}

EighOptions by_krylov(Index begin, Index end) {
  return {.subset = IndexRange{begin, end}, .method = EighMethod::krylov};
}

template <Scalar T>
void expect_pairs(const Dense& a, const Eigh<T>& e, IndexRange places, std::string_view method = "krylov") {
  EXPECT_EQ(e.report().method, method);
  EXPECT_EQ(e.first(), places.begin);
  expect_eigenpairs(type_of<T>, a, values_of(e), dense_of(e.vectors()));
  const Values all = lapack_eigenvalues(a);
  expect_values(type_of<T>, values_of(e), {all.begin() + places.begin, all.begin() + places.end}, a.rows,
                std::max(-all.front(), all.back()));
}

template <Scalar T>
void expect_largest(const Dense& a, const Svd<T>& d, Index count, std::string_view method = "krylov") {
  EXPECT_EQ(d.report().method, method);
  const Values all = lapack_singular_values(a);
  expect_values(type_of<T>, values_of(d), {all.begin(), all.begin() + count}, std::max(a.rows, a.cols));
  const Dense u = dense_of(d.u());
  const Dense v = op(Op::adjoint, dense_of(d.vh()));
  const Dense s = diagonal_matrix(values_of(d), count, count);
  for (const Dense* basis : {&u, &v}) expect_orthonormal(type_of<T>, *basis);
  EXPECT_LT(ratio(type_of<T>, a * v - u * s, norm1(a), a.rows), threshold);
  EXPECT_LT(ratio(type_of<T>, op(Op::adjoint, a) * u - v * s, norm1(a), a.rows), threshold);
}

TEGULA_TYPED_SUITE(KrylovTest);

TYPED_TEST(KrylovTest, FindsPairsAtEitherEndFromEitherTriangleOnEveryGrid) {
  constexpr Index n = krylov_order;
  const Dense a = with_eigenvalues(type_of<TypeParam>, leading({1, 0.9, 0.7, -0.8, -0.6, -0.5}));
  for (const Grid grid : grids()) {
    for (const auto& [uplo, places] : {std::pair(Uplo::lower, IndexRange{0, 3}), {Uplo::upper, {n - 3, n - 1}}}) {
      EighOptions options = by_krylov(places.begin, places.end);
      options.uplo = uplo;
      const auto e = eigh(matrix_of<TypeParam>(triangle_of(a, uplo, NAN), krylov_tiles(grid)), options);
      expect_pairs(a, e, places);
      expect_placed(e.report());
    }
  }
}

TYPED_TEST(KrylovTest, FindsTripletsOfTallAndWideMatricesOnEveryGrid) {
  for (bool wide = false; const Grid grid : grids()) {
    wide = !wide;
    const Dense tall = with_singular_values(type_of<TypeParam>, leading({1, 0.9, 0.7}), 150, krylov_order);
    const Dense a = wide ? op(Op::adjoint, tall) : tall;
    expect_largest(a, svd(matrix_of<TypeParam>(a, krylov_tiles(grid)), {.largest = 4, .method = SvdMethod::krylov}), 4);
  }
}

TYPED_TEST(KrylovTest, ReadsEveryLayoutWhereItLiesAndKeepsIt) {
  if (!is_quick() && !is_complex<TypeParam>) GTEST_SKIP();
  constexpr Index n = 64;
  const Dense a = with_eigenvalues(type_of<TypeParam>, leading({1, 0.8}, n));
  const auto start = matrix_of<TypeParam>(noise(type_of<TypeParam>, n, 2));
  in_each_layout<TypeParam>(a, [&](const View<TypeParam>& v) {
    EighOptions options = by_krylov(n - 2, n);
    options.start = start;
    expect_pairs(a, eigh(v, options), {n - 2, n});
    expect_largest(a, svd(v, {.largest = 2, .method = SvdMethod::krylov}), 2);
    EXPECT_EQ(dense_of(v), a);
  });
}

// The block has four columns here.
TYPED_TEST(KrylovTest, MissesNoCopyOfAValueWithMoreCopiesThanTheBlockHasColumns) {
  constexpr Index n = krylov_order;
  for (const std::size_t copies : {7U, 12U}) {
    Values values(copies, 1);
    values.resize(copies + 8, 0.9);
    values.resize(n, 0);
    const Dense a = with_eigenvalues(type_of<TypeParam>, values);
    const auto matrix = matrix_of<TypeParam>(a, krylov_tiles());
    expect_pairs(a, eigh(matrix, by_krylov(n - 8, n)), {n - 8, n});
    expect_largest(a, svd(matrix, {.largest = 8, .method = SvdMethod::krylov}), 8);
  }
}

TYPED_TEST(KrylovTest, ResolvesATightCluster) {
  constexpr Index n = krylov_order;
  const Type type = type_of<TypeParam>;
  Values values;
  for (int k = 0; k < 7; ++k) values.push_back(1 - (k * 1e4 * epsilon(type)));
  values.resize(n, 0.25);
  const Dense a = with_eigenvalues(type, values);
  const auto matrix = matrix_of<TypeParam>(a, krylov_tiles());
  expect_pairs(a, eigh(matrix, by_krylov(n - 3, n)), {n - 3, n});
  expect_largest(a, svd(matrix, {.largest = 3, .method = SvdMethod::krylov}), 3);
}

// The start spans an invariant subspace exactly, so not even a rounding error leads out of it.
TYPED_TEST(KrylovTest, MissesNoValueThatTheStartIsOrthogonalTo) {
  constexpr Index n = krylov_order;
  Values values = leading({0.9, 0.8, 0.7, 0.6});
  values[77] = 1;
  const Dense a = diagonal_matrix(values, n, n);
  const auto matrix = matrix_of<TypeParam>(a, krylov_tiles());
  const auto columns = matrix_of<TypeParam>(eye(n, 4));
  EighOptions options = by_krylov(n - 4, n);
  options.start = columns;
  expect_pairs(a, eigh(matrix, options), {n - 4, n});
  expect_largest(a, svd(matrix, {.largest = 4, .method = SvdMethod::krylov, .start = adjoint(columns)}), 4);
}

TYPED_TEST(KrylovTest, IsRightForHardSpectraWhetherOrNotItGivesWay) {
  const Type type = type_of<TypeParam>;
  constexpr Index n = 70;
  if (!is_quick()) GTEST_SKIP();
  for (const auto& [name, a] : hermitian_families(type, n)) {
    SCOPED_TRACE(name);
    for (const IndexRange places : {IndexRange{0, 3}, {a.rows - 3, a.rows}}) {
      const auto e = eigh(matrix_of<TypeParam>(a, {32}), by_krylov(places.begin, places.end));
      expect_pairs(a, e, places, e.report().method);
    }
  }
  for (const auto& [name, a] : general_families(type, n + 9, n)) {
    SCOPED_TRACE(name);
    const auto d = svd(matrix_of<TypeParam>(a, {32}), {.largest = 3, .method = SvdMethod::krylov});
    expect_largest(a, d, 3, d.report().method);
  }
}

TYPED_TEST(KrylovTest, IsAsAccurateNearTheEndsOfTheRange) {
  const Type type = type_of<TypeParam>;
  constexpr Index n = 64;
  for (const double factor : {huge(type), 1 / huge(type)}) {
    const Dense a = rounded(type, factor * with_eigenvalues(type, leading({1, 0.8}, n)));
    const auto matrix = matrix_of<TypeParam>(a, krylov_tiles());
    const auto e = eigh(matrix, by_krylov(n - 2, n));
    const auto d = svd(matrix, {.largest = 2, .method = SvdMethod::krylov});
    EXPECT_EQ(e.report().method + d.report().method, "krylovkrylov");
    expect_values(type, values_of(e), {0.8 * factor, factor}, n);
    expect_values(type, values_of(d), {factor, 0.8 * factor}, n);
  }
}

TYPED_TEST(KrylovTest, SolvesAGeneralizedProblemInAnyUnits) {
  const Type type = type_of<TypeParam>;
  constexpr Index n = 96;
  const auto unit = [](Index i) { return std::ldexp(1.0, static_cast<int>(i % 5 * 6)); };
  const Dense l = scaled(regular(type, n), unit);
  const Dense a = rounded(type, l * with_eigenvalues(type, leading({-1, -0.8, -0.7}, n)) * op(Op::adjoint, l));
  const Dense b = rounded(type, l * op(Op::adjoint, l));
  const auto matrix = matrix_of<TypeParam>(a, krylov_tiles());
  const auto factor = cholesky(matrix_of<TypeParam>(b, krylov_tiles()), {.uplo = Uplo::upper});
  EighOptions options = by_krylov(0, 3);
  const auto cold = eigh(matrix, matrix_of<TypeParam>(b, krylov_tiles()), options);
  options.start = cold.vectors();
  const auto warm = eigh(matrix, factor, options);
  EXPECT_LT(warm.report().krylov_steps, cold.report().krylov_steps);
  for (const auto* e : {&cold, &warm}) {
    EXPECT_EQ(e->report().method, "krylov");
    expect_values(type, values_of(*e), {-1, -0.8, -0.7}, n);
    expect_orthonormal(type, op(Op::adjoint, l) * dense_of(e->vectors()));
  }
}

TEST(Krylov, GivesWayOnAFlatSpectrum) {
  const Dense a = second_difference(64);
  const auto e = eigh(matrix_of<double>(a, krylov_tiles()), by_krylov(0, 2));
  expect_pairs(a, e, {0, 2}, "two-stage");
  EXPECT_GT(e.report().krylov_steps, 0);
}

TEST(Krylov, TakesFewerStepsWithAToleranceOrFromTheLastVectors) {
  constexpr Index n = krylov_order;
  const Dense a = with_eigenvalues(Type::f64, leading({1, 0.8, 0.7}));
  const auto matrix = matrix_of<double>(a, krylov_tiles());
  const Matrix<double> last;
  SvdOptions options{.largest = 3, .method = SvdMethod::krylov, .start = last};
  const auto exact = svd(matrix, options);
  options.tolerance = 1e-3;
  const auto rough = svd(matrix, options);
  EXPECT_LT(rough.report().krylov_steps, exact.report().krylov_steps);
  for (std::size_t k = 0; k < 3; ++k) EXPECT_NEAR(rough.values()[k], exact.values()[k], 1e-3);

  EighOptions pairs = by_krylov(n - 3, n);
  Matrix<double> x(ctx(), n, 3);
  const int cold = eigh_into(x.view(), matrix, pairs).report().krylov_steps;
  pairs.start = x;
  const auto warm = eigh_into(x.view(), matrix, pairs);
  EXPECT_LT(warm.report().krylov_steps, cold);
  expect_eigenpairs(Type::f64, a, values_of(warm), dense_of(x));
}

TEST(Krylov, IsChosenForAFewValuesOfALargeMatrixUnlessThatIsGraded) {
  if (!is_quick()) GTEST_SKIP();
  constexpr Index n = 2000;
  const auto brownian = [](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); };
  Matrix<double> a = generate<double>(ctx(), n, n, brownian);
  Values expected;
  for (int k = 1; k <= 5; ++k)
    expected.push_back(0.25 / std::pow(std::sin(((2 * k) - 1) * std::acos(-1.0) / ((4 * n) + 2)), 2));
  const auto d = svd(a, {.largest = 5});
  EXPECT_EQ(d.report().method, "krylov");
  expect_values(Type::f64, values_of(d), expected, n);
  std::ranges::reverse(expected);
  const auto e = eigh(a, {.vectors = Vectors::none, .subset = IndexRange{n - 5, n}});
  EXPECT_EQ(e.report().method, "krylov");
  expect_values(Type::f64, values_of(e), expected, n);

  const auto flat = eigh(a, {.vectors = Vectors::none, .subset = IndexRange{0, 5}}).report();
  EXPECT_EQ(flat.method, "two-stage");
  EXPECT_THAT(flat.krylov_steps, testing::AllOf(testing::Gt(0), testing::Lt(40)));
  add_to_diagonal(a.block(7, 7, 1, 1), 1e30);
  EXPECT_EQ(eigh(a, {.vectors = Vectors::none, .subset = IndexRange{n - 1, n}}).report().method, "graded");
}

TEST(Krylov, RefusesWhatMakesNoSense) {
  const auto a = matrix_of<double>(second_difference(64), krylov_tiles());
  const auto refusal = [&](const EighOptions& options) { return thrown<InvalidArgument>([&] { eigh(a, options); }); };
  const auto with_start = [&](const StartVectors& start) {
    EighOptions options = by_krylov(0, 2);
    options.start = start;
    return refusal(options);
  };
  EXPECT_THAT(refusal({.method = EighMethod::krylov}), HasSubstr("needs a range of indices"));
  EXPECT_THAT(refusal({.tolerance = -1}), HasSubstr("tolerance is -1"));
  EXPECT_THAT(with_start(matrix_of<float>(eye(64, 2))), HasSubstr("start is in f32, but A is in f64"));
  EXPECT_THAT(with_start(matrix_of<double>(eye(63, 2))), HasSubstr("start is 63 x 2, but must be 64 x 2"));
  EXPECT_THAT(with_start(matrix_of<double>(NAN * eye(64, 2))), HasSubstr("start has a NaN at row 0, column 0"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { svd(a, {.method = SvdMethod::krylov}); }), HasSubstr("needs largest"));
}

}  // namespace
}  // namespace tegula::test
