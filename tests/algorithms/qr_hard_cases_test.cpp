#include <array>

#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

constexpr std::array every_method{QrMethod::householder, QrMethod::tsqr, QrMethod::pivoted, QrMethod::givens};

/// A power of two near the end of the type's range.
template <Scalar T>
void expect_sound(const Dense& exact, TileSize tile = 8) {
  const Dense a = dense_of(array_of<T>(exact), exact.rows, exact.cols);
  for (const QrMethod method : every_method) expect_qr(a, qr(matrix_of<T>(a), {.method = method, .tile = tile}));
}

TEGULA_TYPED_SUITE(QrHardCase);

TYPED_TEST(QrHardCase, InputThatIsAlreadyReduced) {
  using T = TypeParam;
  const Dense full = noise(type_of<T>, 20, 20);
  expect_sound<T>(Dense(27, 11));
  expect_sound<T>({20, 20, [&](Index i, Index j) { return i == j ? full(i, j) : 0; }});
  expect_sound<T>({20, 20, [&](Index i, Index j) { return i <= j ? full(i, j) : 0; }});
  expect_sound<T>(second_difference(46), 16);
}

TYPED_TEST(QrHardCase, ZeroColumnsAndZeroLeaves) {
  using T = TypeParam;
  const Dense full = noise(type_of<T>, 44, 10);
  expect_sound<T>({44, 10, [&](Index i, Index j) { return j % 3 == 0 ? 0 : full(i, j); }});
  expect_sound<T>({44, 10, [&](Index i, Index j) { return i / 10 % 2 == 0 ? 0 : full(i, j); }});
}

TYPED_TEST(QrHardCase, AllOnesHasOneRow) {
  using T = TypeParam;
  const Dense ones(36, 10, [](Index, Index) { return 1.0; });
  expect_sound<T>(ones);
  const Dense r = dense_of(qr(matrix_of<T>(ones)).r());
  const Dense expected(10, 10, [&](Index i, Index) { return i == 0 ? std::copysign(6.0, r(0, 0).real()) : 0; });
  EXPECT_LT(ratio(type_of<T>, r - expected, 36, 36), threshold);
}

TYPED_TEST(QrHardCase, GradedOuterProduct) {
  expect_sound<TypeParam>({40, 12, [](Index i, Index j) { return std::pow(0.1, static_cast<double>(i + j)); }});
}

TYPED_TEST(QrHardCase, IsAsAccurateAtTheEndsOfTheRange) {
  using T = TypeParam;
  const Index n = std::same_as<T, double> && ctx().gpus() == 0 ? 300 : 30;
  for (const double s : {huge(type_of<T>), 1 / huge(type_of<T>)}) {
    const auto f = qr(matrix_of<T>(s * second_difference(n), small_tiles(n / 4)));
    const Dense q = dense_of(f.q());
    expect_qr(type_of<T>, second_difference(n), q, (1 / s) * dense_of(f.r()));
  }
}

TYPED_TEST(QrHardCase, KeepsEveryColumnOfWildlyDifferentOnes) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 30, 9);
  const auto size = [](Index j) { return std::pow(huge(type_of<T>), static_cast<int>((j % 3) - 1)); };
  for (const QrMethod method : every_method) {
    const auto f = qr(matrix_of<T>(scaled(a, {}, size)), {.method = method, .tile = 8});
    const Dense q = dense_of(f.q());
    const std::vector<Index> order = f.permutation();
    const auto undo = [&](Index j) { return 1 / size(order[static_cast<std::size_t>(j)]); };
    expect_qr(type_of<T>, with_columns(a, order), q, scaled(dense_of(f.r()), {}, undo));
  }
}

TYPED_TEST(QrHardCase, TinyAndSubnormalRows) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 40, 6);
  const double tiny = std::numeric_limits<Real<T>>::denorm_min() * 64;
  expect_sound<T>({40, 6, [&](Index i, Index j) { return a(i, j) * (i < 3 ? 1 : tiny); }});
  expect_sound<T>({40, 6, [&](Index i, Index j) { return a(i, j) * (i > 35 ? 1 : 1 / huge(type_of<T>)); }});
}

TYPED_TEST(QrHardCase, NormsAtTheVeryEndsOfTheRange) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  for (const double s : {std::ldexp(1.0, Limits::max_exponent - 3), double{Limits::denorm_min()}}) {
    const Dense a(2, 1, [&](Index i, Index) { return static_cast<double>(3 + i) * s; });
    EXPECT_EQ(std::abs(dense_of(qr(matrix_of<T>(a)).r())(0, 0)), 5 * s);
  }
  const auto f = qr(matrix_of<T>({9, 1, [](Index, Index) { return Limits::max(); }}));
  EXPECT_THAT(thrown<NumericalError>([&] { (void)f.r(); }), testing::HasSubstr("R overflows"));
}

TYPED_TEST(QrHardCase, NamesANanWhereverItIs) {
  using T = TypeParam;
  for (const auto& [i, j] : {std::pair<Index, Index>{0, 0}, {18, 3}, {2, 16}}) {
    Dense a = noise(type_of<T>, 19, 17);
    a(i, j) = is_complex<T> ? Wide{0, NAN} : NAN;
    EXPECT_EQ(thrown<InvalidArgument>([&] { (void)qr(matrix_of<T>(a)); }),
              "qr: A has a NaN at row " + std::to_string(i) + ", column " + std::to_string(j) + " (counting from 0)");
  }
}

TEST(QrLimits, GivesTheSameFactorOnEveryGrid) {
  const Dense a(77, 77, [](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); });
  const auto moduli = [&](const Distribution& distribution) {
    const auto f = qr(matrix_of<double>(a, distribution));
    expect_qr(a, f);
    const Dense r = dense_of(f.r());
    return Dense(77, 77, [&](Index i, Index j) { return std::abs(r(i, j)); });
  };
  const Dense alone = moduli({100, small_tiles().grid});  // One tile, so all other ranks own nothing.
  for (const Grid grid : {Grid{1, 1}, Grid{1, 2}, Grid{2, 1}, Grid{2, 2}, Grid{1, 3}, Grid{2, 3}}) {
    if (grid.rows * grid.cols > ctx().ranks()) continue;
    EXPECT_LT(ratio(Type::f64, moduli({8, grid}) - alone, norm1(a), 77), threshold);
  }
}

TEST(QrLimits, LongSumsInSinglePrecision) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  const Dense u = noise(Type::f32, 200'000, 3);
  const Dense a(200'000, 3, [&](Index i, Index j) { return 1 + u(i, j).real(); });
  for (const QrMethod method : every_method) expect_qr(a, qr(matrix_of<float>(a, {}), {.method = method}));
}

TEST(QrLimits, AFewRowsAreCheckedAndScaledLikeMany) {
  for (const Index rows : {1, 3, 5}) {
    Dense a = noise(Type::c64, rows, 5000);
    const auto matrix = [&] { return matrix_of<std::complex<float>>(a, {{rows, 2000}}); };
    expect_qr(a, qr(matrix()));
    for (Index i = 0; i < rows; ++i) a(i, 4000) *= 0x1p126;
    expect_qr(a, qr(matrix()));
    a(rows - 1, 3333) = NAN;
    EXPECT_THAT(thrown<InvalidArgument>([&] { qr(matrix()); }), testing::HasSubstr("column 3333"));
  }
}

TEST(QrLimits, AVeryWideMatrixNeedsNoSquareBuffer) {
  ContextOptions capped = options();
  capped.host_memory = 16 << 20;
  const Context context = make_context(capped);
  const Dense a = noise(Type::f64, 2, 70'000);
  const auto matrix = matrix_of<double>(a, {{2, 8192}}, context);
  expect_qr(a, qr(matrix));
  const Dense b = noise(Type::f64, 2, 1);
  expect_solution(Type::f64, a, b, dense_of(solve(matrix, matrix_of<double>(b, {}, context)).x()));
}

}  // namespace
}  // namespace tegula::test
