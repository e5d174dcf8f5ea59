#include <cmath>

#include "tests/support/exact.hpp"
#include "tests/support/layouts.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

Dense mirrored_noise(Type type, Index n, Op mirror = Op::adjoint) {
  const Dense a = noise(type, n, n);
  return rounded(type, a - (-1.0 * op(mirror, a)));
}

/// [H C^H; C 0] for a diagonal H.
Dense saddle_point(Type type, const Values& h, Index constraints) {
  const Index n = std::ssize(h);
  const Dense c = noise(type, constraints, n);
  return rounded(type, {n + constraints, n + constraints, [&](Index i, Index j) -> Wide {
                          if ((i < n) == (j < n)) return i == j && i < n ? h.begin()[i] : 0;
                          return i > j ? c(i - n, j) : std::conj(c(j - n, i));
                        }});
}

template <Scalar T>
void expect_ldl(const Dense& a, const Ldl<T>& f, Op mirror = Op::adjoint) {
  const Dense l = dense_of(f.l());
  const std::vector<T> diagonal = f.diagonal();
  const std::vector<T> under = f.subdiagonal();
  const std::vector<Index> p = f.permutation();
  const Dense d(a.rows, a.rows, [&](Index i, Index j) -> Wide {
    if (std::abs(i - j) != 1) return i == j ? diagonal.begin()[i] : T{};
    const Wide x = under.begin()[std::min(i, j)];
    return i < j && mirror == Op::adjoint ? std::conj(x) : x;
  });
  for (std::size_t k = 1; k < under.size(); ++k) EXPECT_TRUE(under[k] == T{} || under[k - 1] == T{});
  EXPECT_EQ(l, Dense(a.rows, a.rows, [&](Index i, Index j) { return i > j ? l(i, j) : (i == j ? 1.0 : 0.0); }));
  const Dense permuted(a.rows, a.rows, [&](Index i, Index j) { return a(p.begin()[i], p.begin()[j]); });
  EXPECT_LT(ratio(type_of<T>, permuted - l * d * op(mirror, l), norm1(a), a.rows), threshold);
}

Wide determinant(Dense a) {
  Wide product = 1;
  for (Index k = 0; k < a.rows; product *= a(k, k), ++k) {
    for (Index i = k + 1; i < a.rows; ++i) {
      const Wide multiplier = a(i, k) / a(k, k);
      for (Index j = k; j < a.cols; ++j) a(i, j) -= multiplier * a(k, j);
    }
  }
  return product;
}

Inertia inertia_of(const Values& values, double zero = 0) {
  const auto count = [&](double sign) {
    return std::ranges::count_if(values, [&](double x) { return sign * x > zero; });
  };
  return {count(1), count(-1), std::ssize(values) - count(1) - count(-1)};
}

TEGULA_TYPED_SUITE(LdlTest);

TYPED_TEST(LdlTest, IsSoundForEverySizeGridTriangleAndSymmetry) {
  const Type type = type_of<TypeParam>;
  int turn = 0;
  for (const Index n : {0, 1, 2, 9, 17, 37}) {
    for (const Grid grid : grids()) {
      for (const Symmetry symmetry : {Symmetry::hermitian, Symmetry::symmetric}) {
        SCOPED_TRACE(testing::Message() << n << ", grid rows " << grid.rows);
        const Op mirror = symmetry == Symmetry::hermitian ? Op::adjoint : Op::transpose;
        const Uplo uplo = ++turn % 3 == 0 ? Uplo::upper : Uplo::lower;
        const Dense a = mirrored_noise(type, n, mirror);
        const auto f = ldl(matrix_of<TypeParam>(triangle_of(a, uplo, NAN), {8, grid}), {uplo, symmetry});
        expect_ldl(a, f, mirror);
        if (n > 20) expect_placed(f.report());
        if (mirror != Op::adjoint) continue;
        EXPECT_EQ(f.inertia(), inertia_of(lapack_eigenvalues(a)));
      }
    }
  }
}

TYPED_TEST(LdlTest, SolvesWithEveryOpAndGivesTheInverseAndTheDeterminant) {
  const Type type = type_of<TypeParam>;
  constexpr Index n = 29;
  const Dense b = noise(type, n, 3, 5);
  for (const Symmetry symmetry : {Symmetry::hermitian, Symmetry::symmetric}) {
    const Dense a = mirrored_noise(type, n, symmetry == Symmetry::hermitian ? Op::adjoint : Op::transpose);
    const auto matrix = matrix_of<TypeParam>(a, small_tiles({11, 6}));
    const auto f = ldl(matrix, {.symmetry = symmetry});
    for (const Op how : {Op::none, Op::transpose, Op::adjoint})
      expect_solution(type, op(how, a), b, dense_of(f.solve(matrix_of<TypeParam>(b), how)));
    expect_solution(type, a, eye(n, n), dense_of(f.inverse()));
    const auto [sign, log_modulus] = f.log_determinant();
    const Wide expected = determinant(a);
    EXPECT_LT(std::abs((Wide(sign) * std::exp(log_modulus) / expected) - 1.0), 1e3 * n * epsilon(type));
    const Values values = lapack_singular_values(a);
    EXPECT_THAT(f.rcond() * values.front() / values.back(), testing::AllOf(testing::Gt(0.2), testing::Lt(5)));
  }
}

TYPED_TEST(LdlTest, FindsPartnersWhereDiagonalBlocksAreZero) {
  const Type type = type_of<TypeParam>;
  constexpr Index n = 40;
  const Dense full = mirrored_noise(type, n);
  const std::vector<Named> all{
      {"two blocks", {n, n, [&](Index i, Index j) { return (i < n / 2) == (j < n / 2) ? 0 : full(i, j); }}},
      {"antidiagonal", {n, n, [&](Index i, Index j) { return i + j == n - 1 ? full(i, j) : 0; }}},
      {"rising",
       {n, n, [&](Index i, Index j) { return std::abs(i - j) == 10 ? std::pow(30.0, std::min(i, j) / 10) : 0; }}}};
  for (const auto& [name, a] : all) {
    for (const TileSize tile : {TileSize{8}, {23, 5}, {3, 2}}) {
      if (tile.rows == 3 && !is_quick()) continue;
      SCOPED_TRACE(name);
      const auto f = ldl(matrix_of<TypeParam>(a, small_tiles(tile)));
      expect_ldl(a, f);
      EXPECT_EQ(f.inertia(), (Inertia{n / 2, n / 2, 0}));
    }
  }
}

TYPED_TEST(LdlTest, IsSoundForHardSpectra) {
  for (const auto& [name, a] : hermitian_families(type_of<TypeParam>, is_quick() ? 70 : 30)) {
    SCOPED_TRACE(name);
    expect_ldl(a, ldl(matrix_of<TypeParam>(a, small_tiles(is_quick() ? 7 : 16))));
  }
}

// With fewer small terms than constraints, equilibration alone leaves the large ones' share in the rounding errors.
TYPED_TEST(LdlTest, HasTheInertiaOfASaddlePointWithAnyBarrierTerms) {
  const Type type = type_of<TypeParam>;
  constexpr Index n = 30;
  constexpr Index m = 12;
  const std::vector<std::function<double(Index)>> barriers{
      [](Index i) { return i % 4 == 0 ? 1e18 : 1; },   [](Index /*i*/) { return 1e18; },
      [](Index i) { return i % 6 == 0 ? 1 : 1e18; },   [](Index /*i*/) { return 1e-18; },
      [](Index i) { return i % 2 == 0 ? 1e-9 : 1e9; }, [](Index i) { return std::pow(10.0, (i * 7 % 28) - 9); }};
  for (int number = 0; const auto& barrier : barriers) {
    SCOPED_TRACE(number++);
    Values h;
    for (Index i = 0; i < n; ++i) h.push_back(barrier(i));
    const Dense a = saddle_point(type, h, m);
    const auto matrix = matrix_of<TypeParam>(a, small_tiles(16));
    EXPECT_EQ(ldl(matrix).inertia(), (Inertia{n, m, 0}));
    const Dense b = noise(type, n + m, 1, 3);
    const auto s = solve(matrix, matrix_of<TypeParam>(b), {.method = SolveMethod::ldl});
    EXPECT_EQ(s.inertia(), (Inertia{n, m, 0}));
    if (is_quick()) expect_entries(type, dense_of(s.x()), exact_solution(a, b).value_or(b));
  }
}

// Two free arcs join two nodes that only bounded arcs tie to the rest. Equilibration loses a negative eigenvalue, and
// the scaling that shows it loses a positive one.
TYPED_TEST(LdlTest, HasTheInertiaOfANetworkWithBarrierTerms) {
  const double barrier = epsilon(type_of<TypeParam>) > 1e-10 ? 1e8 : 1e18;
  const std::array<std::array<double, 5>, 2> incidence{{{1, -1, 0, 1, 0}, {0, 1, 1, -1, 1}}};
  const Dense a(7, 7, [&](Index i, Index j) {
    const auto [col, row] = std::minmax(i, j);
    if (row >= 5) return col >= 5 ? 0 : incidence.begin()[row - 5].begin()[col];
    return i != j ? 0.3 : (i % 2 == 0 ? barrier : 2);
  });
  const auto matrix = matrix_of<TypeParam>(a, small_tiles(3));
  EXPECT_EQ(ldl(matrix).inertia(), (Inertia{5, 2, 0}));
  const Dense b = noise(type_of<TypeParam>, 7, 1);
  expect_entries(type_of<TypeParam>, dense_of(solve(matrix, matrix_of<TypeParam>(b)).x()),
                 exact_solution(rounded(type_of<TypeParam>, a), b).value_or(b));
}

// The scaling that shows this inertia makes pivots of the small terms, as the normal equations do.
TYPED_TEST(LdlTest, MeetsTheConstraintsOfASaddlePointWithTinyBarrierTerms) {
  const Type type = type_of<TypeParam>;
  Values h(18, 1e18);
  for (std::size_t k = 0; k < 11; ++k) h[k] = 1e-18 * static_cast<double>(k + 1);
  const Dense a = saddle_point(type, h, 8);
  const Dense b = rounded(type, a.block(0, 18, 26, 8) * noise(type, 8, 1) - a.block(0, 0, 26, 11) * noise(type, 11, 1));
  const auto f = ldl(matrix_of<TypeParam>(a, small_tiles(7)));
  EXPECT_EQ(f.inertia(), (Inertia{18, 8, 0}));
  const Dense x = dense_of(f.solve(matrix_of<TypeParam>(b)));
  EXPECT_LT(ratio(type, (a * x - b).block(18, 0, 8, 1), norm1(x), 26), threshold);
}

TYPED_TEST(LdlTest, CountsZerosAndThenRefusesToSolve) {
  const Type type = type_of<TypeParam>;
  constexpr Index n = 33;
  Values spread;
  for (Index i = 0; i < n; ++i) spread.push_back(static_cast<double>((i % 11) - 4));
  Dense redundant = saddle_point(type, Values(n - 10, 2), 10);
  for (Index i = 0; i < n; ++i) redundant(i, n - 1) = std::conj(redundant(n - 1, i) = redundant(n - 2, i));
  const std::vector<std::pair<Dense, Inertia>> all{{Dense(n, n), {0, 0, n}},
                                                   {Dense(n, n, [](Index, Index) { return -1; }), {0, 1, n - 1}},
                                                   {with_eigenvalues(type, spread), {18, 12, 3}},
                                                   {redundant, {n - 10, 9, 1}}};
  for (const auto& [a, inertia] : all) {
    const auto matrix = matrix_of<TypeParam>(a, small_tiles(16));
    const auto b = matrix_of<TypeParam>(eye(n, 1));
    const auto f = ldl(matrix);
    expect_ldl(a, f);
    EXPECT_EQ(f.inertia(), inertia);
    EXPECT_EQ(f.log_determinant().log_modulus, -HUGE_VAL);
    EXPECT_THAT(thrown<Singular>([&] { (void)f.solve(b); }), HasSubstr("singular to working precision"));
    EXPECT_THAT(thrown<Singular>([&] { solve(matrix, b, {.method = SolveMethod::ldl}); }),
                HasSubstr("negative and " + std::to_string(inertia.zero) + " zero"));
  }
}

TYPED_TEST(LdlTest, IsAsAccurateInAnyUnits) {
  const Type type = type_of<TypeParam>;
  constexpr Index n = 21;
  const Dense even = mirrored_noise(type, n);
  const Inertia inertia = inertia_of(lapack_eigenvalues(even));
  const Dense b = noise(type, n, 1);
  const std::vector<std::function<double(Index)>> all{units(type), [&](Index) { return std::sqrt(huge(type)); },
                                                      [&](Index) { return 1 / std::sqrt(huge(type)); }};
  for (const auto& unit : all) {
    const auto f = ldl(matrix_of<TypeParam>(scaled(even, unit, unit)));
    EXPECT_EQ(f.inertia(), inertia);
    expect_solution(type, even, b, scaled(dense_of(f.solve(matrix_of<TypeParam>(scaled(b, unit)))), unit));
  }
}

TEST(Ldl, TakesEveryLayout) {
  const Dense a = mirrored_noise(Type::c128, 19);
  in_each_layout<Wide>(a, [&](const View<Wide>& v) { expect_ldl(a, ldl(v, {.uplo = Uplo::upper})); });
}

TEST(Ldl, IsChosenBySolveForALargeSymmetricMatrix) {
  if (!is_quick()) GTEST_SKIP();
  constexpr Index n = 2000;
  const auto fiedler = generate<float>(ctx(), n, n, [](Index i, Index j) { return i == j ? 0.0F : -1.0F; });
  const auto s = solve(fiedler, generate<float>(ctx(), n, 1, [](Index, Index) { return static_cast<float>(1 - n); }));
  EXPECT_EQ(s.report().method, "ldl");
  EXPECT_EQ(s.inertia(), (Inertia{n - 1, 1, 0}));
  EXPECT_THAT(gather(s.x()), testing::Each(testing::FloatEq(1)));
}

TEST(Ldl, TellsHermitianFromComplexSymmetric) {
  const Dense a = mirrored_noise(Type::c128, 12, Op::transpose);
  const Dense b = noise(Type::c128, 12, 1);
  const auto matrix = matrix_of<Wide>(a);
  EXPECT_THAT(thrown<NotHermitian>([&] { ldl(matrix); }), HasSubstr("Symmetry::symmetric"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)ldl(matrix, {.symmetry = Symmetry::symmetric}).inertia(); }),
              HasSubstr("has none"));
  const auto s = solve(matrix, matrix_of<Wide>(b), {.method = SolveMethod::ldl});
  expect_solution(Type::c128, a, b, dense_of(s.x()));
  EXPECT_FALSE(s.inertia());
  const auto general = matrix_of<Wide>(noise(Type::c128, 12, 12));
  EXPECT_THAT(thrown<InvalidArgument>([&] { solve(general, matrix_of<Wide>(b), {.method = SolveMethod::ldl}); }),
              HasSubstr("needs a Hermitian or symmetric matrix"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { ldl(matrix_of<double>(NAN * eye(3, 3))); }),
              HasSubstr("A has a NaN at row 0"));
}

}  // namespace
}  // namespace tegula::test
