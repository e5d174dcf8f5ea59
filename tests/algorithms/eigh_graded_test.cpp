// Eigenproblems whose low values would vanish in the rounding of their large ones.
#include <bit>
#include <cmath>
#include <numbers>

#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

/// Row i of the shuffled matrix is row `shuffled_row(i, n)`. No order here is a multiple of seven.
Index shuffled_row(Index i, Index n) { return ((7 * i) + 3) % n; }

Dense shuffled(const Dense& a) {
  return {a.rows, a.cols, [&](Index i, Index j) { return a(shuffled_row(i, a.rows), shuffled_row(j, a.rows)); }};
}

Dense reversed(const Dense& a) {
  return {a.rows, a.cols, [&](Index i, Index j) { return a(a.rows - 1 - i, a.rows - 1 - j); }};
}

/// Hermitian noise, with the given numbers added to its diagonal.
Dense noise_with_diagonal(Type type, Index n, const std::function<double(Index)>& added) {
  const Dense a = noise(type, n, n);
  return rounded(type, {n, n, [&](Index i, Index j) {
                          return i == j ? a(i, i).real() + added(i) : (i > j ? a(i, j) : std::conj(a(j, i)));
                        }});
}

Dense with_penalised_ends(Dense a, double first, double last) {
  a(0, 0) = first;
  a(a.rows - 1, a.rows - 1) = last;
  return a;
}

double angle_of(Index k, Index n) { return static_cast<double>(k) * std::numbers::pi / static_cast<double>(n + 1); }

/// The lowest eigenvalues of L(n), times a factor.
Values second_difference_values(Index n, Index count, double factor = 1) {
  Values values;
  for (Index k = 1; k <= count; ++k) values.push_back(factor * 4 * std::pow(std::sin(angle_of(k, n) / 2), 2));
  return values;
}

/// The number of eigenvalues under a shift, by Sylvester's law: the negative pivots of A - shift B, in extended
/// precision. The sizes of the rows make no difference to an elimination without pivoting.
Index count_under(const Dense& a, const Dense& b, long double shift) {
  using Long = std::complex<long double>;
  const Index n = a.rows;
  std::vector<Long> entries(a.entries.size());
  std::ranges::transform(a.entries, b.entries, entries.begin(),
                         [&](Wide x, Wide y) { return Long(x) - (shift * Long(y)); });
  Long* const m = entries.data();
  Index count = 0;
  for (Index k = 0; k < n; ++k) {
    const long double pivot = m[k + (k * n)].real();
    count += pivot < 0 ? 1 : 0;
    for (Index j = k + 1; j < n; ++j) {
      const Long factor = std::conj(m[j + (k * n)]) / pivot;
      for (Index i = j; i < n; ++i) m[i + (j * n)] -= m[i + (k * n)] * factor;
    }
  }
  return count;
}

/// Expects each value to be right to LAPACK's tolerance, taken relative to the value itself, or to one if that is more.
template <Scalar T>
void expect_own_digits(const Dense& a, const Dense& b, const Eigenvalues<T>& e) {
  EXPECT_TRUE(std::ranges::is_sorted(e.values()));
  for (Index place = e.first(); const long double value : e.values()) {
    const long double error =
        threshold * static_cast<double>(a.rows) * epsilon(type_of<T>) * std::max(std::abs(value), 1.0L);
    EXPECT_LE(count_under(a, b, value - error), place) << value << " is too high";
    EXPECT_GT(count_under(a, b, value + error), place) << value << " is too low";
    ++place;
  }
}

/// Expects the first column of X to be the given one, but for its phase, to so many roundings.
void expect_first_mode(Type type, const Dense& x, const Dense& expected, Index size) {
  const Dense found = x.block(0, 0, x.rows, 1);
  const Wide overlap = (op(Op::adjoint, expected) * found)(0, 0);
  EXPECT_LT(ratio(type, found - (overlap / std::abs(overlap)) * expected, norm1(expected), size), threshold);
}

std::vector<std::string> stage_names(const Report& report) {
  std::vector<std::string> names(report.stages.size());
  std::ranges::transform(report.stages, names.begin(), &Stage::name);
  return names;
}

/// Noise with penalties of many sizes and both signs on every other row.
Dense penalised_noise(Type type) {
  const Values penalties{1e30, -1e8, 1e17, 1e4, -1e30, 1e8, 1e30, -1e17, 1e12, 3e12};
  return noise_with_diagonal(type, 20, [&](Index i) { return i % 2 == 0 ? penalties.begin()[i / 2] : 0; });
}

TEGULA_TYPED_SUITE(EighGraded);

TYPED_TEST(EighGraded, PenalisedEndsLeaveTheInnerProblemOnEveryGridAndTriangle) {
  using T = TypeParam;
  const Index n = 17;
  const Dense mode(n, 1, [&](Index i, Index) { return std::sin(angle_of(shuffled_row(i, n), n - 2)) / std::sqrt(8); });
  Uplo uplo = Uplo::lower;
  for (const double penalty : {1e17, 1e30}) {
    const Dense a = shuffled(rounded(type_of<T>, with_penalised_ends(second_difference(n), penalty, penalty)));
    for (const Grid grid : grids()) {
      SCOPED_TRACE(testing::Message() << penalty << ", grid rows " << grid.rows);
      uplo = uplo == Uplo::lower ? Uplo::upper : Uplo::lower;
      const auto e = eigh(matrix_of<T>(triangle_of(a, uplo, NAN), {TileSize{7, 5}, grid}), {.uplo = uplo});
      const Values values = values_of(e);
      expect_values(type_of<T>, {values.begin(), values.end() - 2}, second_difference_values(n - 2, n - 2), 1);
      expect_relative(type_of<T>, {values.end() - 2, values.end()}, {penalty, penalty});
      expect_eigenpairs(type_of<T>, a, values, dense_of(e.vectors()));
      expect_first_mode(type_of<T>, dense_of(e.vectors()), mode, n);
    }
  }
}

TYPED_TEST(EighGraded, KeepsTheDigitsOfEveryValue) {
  using T = TypeParam;
  const Type type = type_of<T>;
  const Index n = 20;
  const auto power = [](double base) { return [=](Index i) { return std::pow(base, static_cast<double>(i)); }; };
  const Dense dominant = noise_with_diagonal(type, n, [](Index i) { return i % 3 == 0 ? -8 : 8; });
  const std::vector<Named> cases{
      {"penalties of 1e8", noise_with_diagonal(type, n, [](Index i) { return i % 4 == 0 ? 1e8 : 0; })},
      {"one row without a penalty", noise_with_diagonal(type, n, [](Index i) { return i == 5 ? 0 : -1e20; })},
      {"penalties of many sizes", penalised_noise(type)},
      {"a diagonal without a gap", noise_with_diagonal(type, n, power(-5))},
      {"rows and columns in units", scaled(dominant, power(2), power(2))}};
  for (const auto& [name, given] : cases) {
    SCOPED_TRACE(name);
    for (const Dense& a :
         is_quick() ? std::vector{given, reversed(given), shuffled(given)} : std::vector{shuffled(given)}) {
      const auto e = eigh(matrix_of<T>(a, small_tiles(a == given ? n : 8)));
      expect_own_digits(a, eye(n, n), e);
      expect_eigenpairs(type, a, values_of(e), dense_of(e.vectors()));
    }
  }
}

// The oracle does not pivot, so it is given a congruent pair with a diagonal.
TYPED_TEST(EighGraded, NeedsNoDiagonalToSeeTheUnits) {
  using T = TypeParam;
  const Index n = 20;
  Dense hollow = noise_with_diagonal(type_of<T>, n, [](Index) { return 0; });
  Dense shear = eye(n, n);
  for (Index i = 0; i < n; ++i) {
    hollow(i, i) = 0;
    hollow(i, i ^ 1) = 8;
    shear(i | 1, i & ~1) = 0.5;
  }
  const auto unit = [](Index i) { return std::ldexp(1.0, static_cast<int>(i)); };
  const Dense a = scaled(hollow, unit, unit);
  const Dense turned = op(Op::adjoint, shear);
  expect_own_digits(turned * a * shear, turned * shear, eigh(matrix_of<T>(shuffled(a))));
}

// [0 M; M^T 0] has the singular values of M and their negatives. M is Hadamard's matrix with its rows in units.
TYPED_TEST(EighGraded, FindsTheSmallSingularValuesOfAnAugmentedMatrix) {
  using T = TypeParam;
  const auto unit = [](Index i) { return std::ldexp(1.0, 4 * static_cast<int>(i)); };
  const Dense a(16, 16, [&](Index i, Index j) {
    if (i / 8 == j / 8) return 0.0;
    return unit(std::min(i, j)) * (std::popcount(static_cast<unsigned>(i & j)) % 2 == 0 ? 1 : -1);
  });
  Values expected;
  for (Index k = 0; k < 16; ++k) expected.push_back(std::sqrt(8) * (k < 8 ? -unit(7 - k) : unit(k - 8)));
  expect_relative(type_of<T>, values_of(eigh(matrix_of<T>(shuffled(a)))), expected);
}

TYPED_TEST(EighGraded, SubsetsAndValuesAloneAreThoseOfTheWhole) {
  using T = TypeParam;
  const Dense a = penalised_noise(type_of<T>);
  const auto matrix = matrix_of<T>(a);
  const auto expect_places = [&](const EighOptions& options, Index first, Index count) {
    const auto e = eigh(matrix, options);
    EXPECT_EQ(std::pair(e.first(), std::ssize(e.values())), std::pair(first, count));
    expect_own_digits(a, eye(20, 20), e);
    if (options.vectors != Vectors::none) expect_eigenpairs(type_of<T>, a, values_of(e), dense_of(e.vectors()));
    return e.values();
  };
  const auto all = expect_places({.vectors = Vectors::none}, 0, 20);
  const auto some = expect_places({.subset = IndexRange{2, 15}}, 2, 13);
  expect_places({.subset = IndexRange{16, 20}}, 16, 4);
  expect_places({.subset = ValueRange{-100, 100}}, 3, 10);
  expect_places({.subset = ValueRange{1e6, 1e20}}, 14, 4);
  if (ctx().gpus() == 0) {
    EXPECT_THAT(some, testing::ElementsAreArray(all.begin() + 2, all.begin() + 15));
  }
}

// A string whose every other node has next to no mass: those follow their neighbours, and the rest is L(m) / 2.
TYPED_TEST(EighGraded, TinyMassesLeaveTheCondensedProblemFromBOrItsFactor) {
  using T = TypeParam;
  const Index m = 9;
  const Index n = (2 * m) + 1;
  const Dense b = shuffled({n, n, [](Index i, Index j) { return i != j ? 0 : (i % 2 == 1 ? 1 : 1e-30); }});
  const Dense mode(n, 1, [&](Index i, Index) {
    const Index node = shuffled_row(i, n) + 1;
    return (std::sin(angle_of(node / 2, m)) + std::sin(angle_of((node + 1) / 2, m))) / 2 / std::sqrt(5);
  });
  const auto a = matrix_of<T>(shuffled(second_difference(n)));
  const EighOptions low{.subset = IndexRange{0, m}};
  for (const auto& e :
       {eigh(a, matrix_of<T>(b), low), eigh(a, cholesky(matrix_of<T>(b), {.uplo = Uplo::upper}), low)}) {
    expect_values(type_of<T>, values_of(e), second_difference_values(m, m, 0.5), 1);
    expect_first_mode(type_of<T>, dense_of(e.vectors()), mode, n);
  }
}

TYPED_TEST(EighGraded, KeepsTheDigitsOfEveryValueBesideAFullB) {
  using T = TypeParam;
  const Type type = type_of<T>;
  const Index n = 20;
  const Dense full = noise_with_diagonal(type, n, [](Index) { return 16; });
  const auto light = [](Index i) { return i % 3 == 0 ? std::ldexp(1.0, -2 * static_cast<int>(i)) : 1; };
  const Dense stiff = noise_with_diagonal(type, n, [](Index i) { return i % 2 == 0 ? 8 : -8; });
  for (const auto& [a, b] : {std::pair(penalised_noise(type), full), std::pair(stiff, scaled(full, light, light))}) {
    const auto e = eigh(matrix_of<T>(a), matrix_of<T>(b));
    expect_own_digits(a, b, e);
    const Dense x = dense_of(e.vectors());
    EXPECT_LT(ratio(type, eye(n, n) - op(Op::adjoint, x) * b * x, 1, n), threshold);
  }
}

// The null vectors of the large block have values that are all rounding, which must not reach the block beside it.
TYPED_TEST(EighGraded, IsNotMisledByLargeRowsThatCancel) {
  using T = TypeParam;
  const Dense factor = noise(type_of<T>, 10, 3);
  const Dense singular = (1 / epsilon(type_of<T>)) * (factor * op(Op::adjoint, factor));
  const Dense small = second_difference(10);
  const Dense a = shuffled(rounded(type_of<T>, {20, 20, [&](Index i, Index j) -> Wide {
                                                  if (i / 10 != j / 10) return 0;
                                                  return i < 10 ? singular(i, j) : small(i - 10, j - 10);
                                                }}));
  const auto e = eigh(matrix_of<T>(a));
  expect_eigenpairs(type_of<T>, a, values_of(e), dense_of(e.vectors()));
  for (const double value : second_difference_values(10, 10))
    EXPECT_THAT(values_of(e), testing::Contains(testing::DoubleNear(value, threshold * 20 * epsilon(type_of<T>))));
}

TYPED_TEST(EighGraded, IsSoundWhereTheLowValuesAreZeroOrRounding) {
  using T = TypeParam;
  const Dense factor =
      scaled(noise(type_of<T>, 20, 3), [](Index i) { return std::ldexp(1.0, 2 * static_cast<int>(i)); });
  for (const Dense& given : {factor * op(Op::adjoint, factor), diagonal_matrix({1e30, 0, 1, 0, -1e-5}, 5, 5),
                             diagonal_matrix({1e30, 1}, 2, 2)}) {
    const Dense a = shuffled(rounded(type_of<T>, given));
    const auto e = eigh(matrix_of<T>(a));
    expect_eigenpairs(type_of<T>, a, values_of(e), dense_of(e.vectors()));
  }
}

TYPED_TEST(EighGraded, SpansMostOfTheRangeInTheCallersMemory) {
  using T = TypeParam;
  const Index n = 12;
  const double top = std::numeric_limits<Real<T>>::max() / 2;
  const double unit = std::ldexp(1.0, -std::numeric_limits<Real<T>>::max_exponent / 2);
  auto array = array_of<T>(triangle_of(with_penalised_ends(unit * second_difference(n), -top, top), Uplo::lower, 7));
  const auto memory = view(ctx(), array.data(), n, n);
  const auto e = eigh(overwrite(memory), {.vectors = Vectors::none, .subset = IndexRange{1, n - 1}});
  expect_values(type_of<T>, values_of(e), second_difference_values(n - 2, n - 2, unit), 1);
  EXPECT_EQ(dense_of(array, n, n), triangle_of(dense_of(array, n, n), Uplo::lower, 7));
}

TEST(EighGradedCase, ALongStringWithPenalisedEndsHasTheLowValuesOfAShorterOne) {
  const Index n = is_quick() ? 200 : 50;
  const auto a = matrix_of<double>(with_penalised_ends(second_difference(n), 1e30, 1e30), small_tiles(n / 3));
  const auto e = eigh(a, {.vectors = Vectors::none, .subset = IndexRange{0, 5}});
  expect_values(Type::f64, values_of(e), second_difference_values(n - 2, 5), 1, 4);
}

// The s states of hydrogen in normalised Gaussians with the exponents 0.02 * 2.5^k. The values were found with 90
// digits.
TEST(EighGradedCase, HydrogenInAWideBasisHasItsLevelsInAnyOrder) {
  const auto exponent = [](Index k) { return 0.02 * std::pow(2.5, static_cast<double>(k)); };
  const Dense s(30, 30, [&](Index i, Index j) {
    return std::pow(2 * std::sqrt(exponent(i) * exponent(j)) / (exponent(i) + exponent(j)), 1.5);
  });
  const Dense h(30, 30, [&](Index i, Index j) {
    const double sum = exponent(i) + exponent(j);
    return s(i, j) * ((3 * exponent(i) * exponent(j) / sum) - (2 * std::sqrt(sum / std::numbers::pi)));
  });
  const Values levels{-0.49999911708228842, -0.12485872639919292};
  const EighOptions lowest{.vectors = Vectors::none, .subset = IndexRange{0, 2}};
  for (const auto& [a, b] :
       {std::pair(h, s), std::pair(reversed(h), reversed(s)), std::pair(shuffled(h), shuffled(s))}) {
    expect_values(Type::f64, values_of(eigh(matrix_of<double>(a), matrix_of<double>(b), lowest)), levels, 30);
    expect_values(Type::f32, values_of(eigh(matrix_of<float>(a), matrix_of<float>(b), lowest)), levels, 30);
  }
}

TEST(EighGradedCase, ReportsEachStageOnceAndSkipsTheLevelsThatAreNotWanted) {
  const auto a = matrix_of<double>(penalised_noise(Type::f64));
  const Report all = eigh(a).report();
  EXPECT_EQ(all.method, "graded");
  auto names = stage_names(all);
  EXPECT_THAT(names, testing::Contains("lower levels"));
  std::ranges::sort(names);
  EXPECT_EQ(std::ranges::adjacent_find(names), names.end());
  for (const EighOptions& top :
       {EighOptions{.subset = IndexRange{18, 20}}, EighOptions{.subset = ValueRange{1e29, 1e31}},
        EighOptions{.method = EighMethod::two_stage}})
    EXPECT_THAT(stage_names(eigh(a, top).report()), testing::Not(testing::Contains("lower levels")));
}

TEST(EighGradedCase, AnEvenMatrixTakesNoMoreTasksThanOneReduction) {
  const Dense even = noise_with_diagonal(Type::f64, 20, [](Index) { return 3; });
  const auto tasks = [&](EighMethod method) {
    const Report report = eigh(matrix_of<double>(even), {.method = method}).report();
    return report.cpu_tasks + report.cuda_tasks;
  };
  EXPECT_EQ(tasks(EighMethod::automatic), tasks(EighMethod::two_stage));

  Dense hollow = even;
  for (Index i = 0; i < 20; ++i) hollow(i, i) = hollow(i, 4) = hollow(4, i) = 0;
  EXPECT_EQ(eigh(matrix_of<double>(hollow)).report().method, "two-stage");
  const auto unit = units(Type::f64);
  const auto b = matrix_of<double>(scaled(definite(Type::f64, 20), unit, unit));
  EXPECT_EQ(eigh(matrix_of<double>(scaled(even, unit, unit)), b).report().method, "two-stage");
}

}  // namespace
}  // namespace tegula::test
