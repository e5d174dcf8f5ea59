// Solves of a batch, beside exact solutions.
#include <cmath>
#include <numeric>
#include <random>

#include "tests/codelets/cpu/targets.hpp"
#include "tests/support/batches.hpp"

namespace tegula::test::batch_solve {
namespace {

/// Its solution is `numerators` / 7, which no type holds.
struct Sevenths {
  Dense a;
  Dense b;
  Dense numerators;
};

Dense rows_of(Index cols, const std::vector<double>& entries) {
  return {std::ssize(entries) / cols, cols, [&](Index i, Index j) { return entries[(i * cols) + j]; }};
}

/// Draws sparse systems of whole numbers times powers of two.
class SystemDraws {
 public:
  SystemDraws(Type type, unsigned seed) : type_(type), engine_(seed) {}

  /// A square system has any units on both sides. A tall one has weights, rows that agree, and pairs that do not. A
  /// wide one has equal columns, which share their unknown.
  Sevenths next(Index m, Index n) {
    const Index order = std::min(m, n);
    const Index longer = std::max(m, n);
    const auto digits = static_cast<int>(-std::log2(epsilon(type_)));
    const Values units = powers(order, 3 * digits / 2);
    Values weights = powers(longer, m == n ? 3 * digits / 2 : digits / 3);
    const Index sparseness = 1 + below(4);
    Dense tall(longer, order, [&](Index, Index) { return below(sparseness) == 0 ? whole() : 0; });
    for (Index j = 0; j < order; ++j) tall(j, j) = std::ceil(1 + norm1(tall.block(0, j, order, 1)));

    Dense x(n, 2, [&](Index, Index) { return whole(); });
    x(0, 0) = x(0, 1) = 1;
    Dense residual(m, 2);
    for (Index i = order; i < longer; ++i) {
      if (m > n && below(2) == 0) continue;
      const Index twin = i - order;
      for (Index j = 0; j < order; ++j) tall(i, j) = tall(twin, j);
      weights[i] = weights[twin];
      for (Index c = 0; c < 2; ++c) {
        if (m < n) x(i, c) = x(twin, c);
        if (m > n) residual(twin, c) = -(residual(i, c) = 16.0 * whole());
      }
    }

    const Dense a = m < n ? op(Op::adjoint, tall) : tall;
    const Dense b = (a * x) - residual;
    const Values& rows = m < n ? units : weights;
    const Values& cols = m < n ? weights : units;
    const auto p = shuffled(m);
    const auto q = shuffled(n);
    return {Dense(m, n, [&](Index i, Index j) { return a(p[i], q[j]) * (7 * rows[p[i]] * cols[q[j]]); }),
            Dense(m, 2, [&](Index i, Index c) { return b(p[i], c) * rows[p[i]]; }),
            Dense(n, 2, [&](Index j, Index c) { return x(q[j], c) / cols[q[j]]; })};
  }

 private:
  Index below(Index end) { return static_cast<Index>(engine_() % static_cast<unsigned>(end)); }

  Wide whole() {
    const auto part = [&] { return static_cast<double>(below(7) - 3); };
    return {part(), type_ == Type::c64 || type_ == Type::c128 ? part() : 0};
  }

  /// All one, of two sizes, or of any size.
  Values powers(Index count, int most) {
    const Index kind = below(3);
    Values all(count);
    for (double& power : all) {
      const Index exponent = kind == 0 ? 0 : (kind == 1 ? below(2) * most : below((2 * most) + 1) - most);
      power = std::ldexp(1, static_cast<int>(exponent));
    }
    return all;
  }

  std::vector<Index> shuffled(Index count) {
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (Index k = 1; k < count; ++k) std::swap(order[k], order[below(k + 1)]);
    return order;
  }

  Type type_;
  std::mt19937 engine_;
};

/// Expects the bound to hold in each column. Returns the worst relative error of an unknown.
double expect_bounded(const Dense& x, const Dense& numerators, double bound) {
  double worst = 0;
  for (Index c = 0; c < x.cols; ++c) {
    double most_error = 0;
    double most = 0;
    for (Index i = 0; i < x.rows; ++i) {
      const Wide exact = numerators(i, c);
      const double error =
          std::hypot(std::fma(7, x(i, c).real(), -exact.real()), std::fma(7, x(i, c).imag(), -exact.imag()));
      if (error != 0) worst = std::max(worst, std::isnan(error) ? HUGE_VAL : error / std::abs(exact));
      most_error = std::max(most_error, error);
      most = std::max(most, std::abs(exact));
    }
    EXPECT_LE(most_error, bound * most);
  }
  return worst;
}

template <Scalar T>
void expect_solved(const std::vector<Sevenths>& all, const SolveOptions& options = {}) {
  Denses a;
  Denses b;
  for (const Sevenths& system : all) {
    a.push_back(system.a);
    b.push_back(system.b);
  }
  const auto s = solve(batch_of<T>(a), batch_of<T>(b), options);
  const Denses x = denses_of(s.x());
  const double few = 8 * std::numeric_limits<Real<T>>::epsilon();
  for (std::size_t k = 0; k < all.size(); ++k) {
    SCOPED_TRACE(testing::Message() << "matrix " << k << " of " << a[k].rows << " x " << a[k].cols);
    ASSERT_EQ(s.statuses()[k], Status::ok);
    const double error = expect_bounded(x[k], all[k].numerators, s.error_bounds()[k]);
    EXPECT_LT(s.error_bounds()[k], options.refine ? few : 0.011);
    if (!options.refine) continue;
    EXPECT_LT(error, few);
    EXPECT_LT(s.backward_errors()[k], 4 * few);
  }
}

std::vector<Sevenths> drawn(Type type, Index count, Index m, Index n) {
  SystemDraws draws(type, static_cast<unsigned>((100 * m) + n));
  std::vector<Sevenths> all(count);
  std::ranges::generate(all, [&] { return draws.next(m, n); });
  return all;
}

TEGULA_TYPED_SUITE(BatchSolveTest);

TYPED_TEST(BatchSolveTest, FindsEveryUnknownOfSparseSystemsWithUnitsWeightsAndResiduals) {
  for (const auto& [m, n] : {std::pair<Index, Index>{3, 3}, {7, 7}, {4, 3}, {9, 5}, {19, 12}, {2, 3}, {5, 8}}) {
    const auto all = drawn(type_of<TypeParam>, is_quick() ? 150 : 2, m, n);
    expect_solved<TypeParam>(all);
    if (is_quick()) expect_solved<TypeParam>(all, {.refine = false});
  }
}

TYPED_TEST(BatchSolveTest, FindsEveryUnknownWithEveryInstructionSetAndWithLapack) {
  if (!is_quick()) GTEST_SKIP() << "the kernels are those of one rank";
  on_every_target([] { expect_solved<TypeParam>(drawn(type_of<TypeParam>, 40, 6, 4)); });
  for (const auto& [m, n] : {std::pair<Index, Index>{129, 129}, {170, 100}, {100, 170}})
    expect_solved<TypeParam>(drawn(type_of<TypeParam>, 1, m, n));
}

TYPED_TEST(BatchSolveTest, GivesEachMatrixTheBitsAndBoundsThatItHasAlone) {
  if (!is_quick()) GTEST_SKIP() << "the kernels are those of one rank";
  using T = TypeParam;
  Denses a = noises(type_of<T>, 18, 6, 4);
  const Denses b = noises(type_of<T>, 18, 6, 1, 2);
  for (std::size_t k = 0; k < a.size(); ++k)  // Each needs more steps than the one before it.
    a[k] =
        scaled(a[k], [&](Index i) { return i < 2 ? std::pow(epsilon(type_of<T>), static_cast<double>(k) / -20) : 1; });
  const auto together = solve(batch_of<T>(a), batch_of<T>(b), {.tile = 64});
  const Denses x = denses_of(together.x());
  for (std::size_t k = 0; k < a.size(); ++k) {
    const auto alone = solve(batch_of<T>({a[k]}), batch_of<T>({b[k]}));
    EXPECT_EQ(denses_of(alone.x())[0], x[k]);
    EXPECT_EQ(alone.error_bounds()[0], together.error_bounds()[k]);
    EXPECT_EQ(alone.backward_errors()[0], together.backward_errors()[k]);
  }
}

TYPED_TEST(BatchSolveTest, RefusesWhatIsSingularUpToTheRoundingOfItsEntries) {
  using T = TypeParam;
  const Index n = 5;
  Denses all;
  for (const Dense& weights : noises(type_of<T>, is_quick() ? 300 : 2, n - 1, 1)) {
    const Dense difference(n - 1, n, [](Index i, Index j) { return j == i ? 1 : (j == i + 1 ? -1 : 0); });
    all.push_back(op(Op::adjoint, difference) *
                  scaled(difference, [&](Index i) { return std::abs(weights(i, 0)) / 3; }));
  }
  // The first has no solution, and the others have many.
  for (const Dense& b : {eye(n, 1), all[0].block(0, 0, n, 1), Dense(n, 1)}) {
    const auto s = solve(batch_of<T>(all), batch_of<T>(Denses(all.size(), b)));
    EXPECT_THAT(s.statuses(), testing::Each(Status::singular));
    EXPECT_THAT(s.error_bounds(), testing::Each(testing::IsNan()));
  }
}

TEST(BatchSolve, FindsEveryUnknownWhereEquilibrationMisleads) {
  const auto expect = [](const Dense& a, const std::vector<double>& b, const std::vector<double>& x) {
    expect_solved<double>({{a, rows_of(1, b), Wide{7} * rows_of(1, x)}});
  };
  expect(rows_of(3, {0, 2, 1, 1e15, 1e15, 0, 1e15, 0, 1e15, 0, 1, 1}), {7, 3e15, 4e15, 5}, {1, 2, 3});
  expect(rows_of(3, {1e8, 1e8, 1e8, 0, 0, 1e8, 0, 0, 1e8, 0, 1, 0}), {3e8, 1e8, 2e8, 1}, {0.5, 1, 1.5});
  expect(rows_of(3, {1, 0, 0, 1, 1, 0, 0, 1e16, 1, 1, 0, 0}), {1, 2, 0, 1}, {1, 1, -1e16});
  expect(rows_of(3, {0x1p-27, 0, 0, 0x1p-27, 4, 0, 0, 4e16, 1}), {1, 2, 0}, {0x1p27, 0.25, -1e16});
  expect(rows_of(2, {1, 0x1p-50, 0, 1}), {2, 0x1p50}, {1, 0x1p50});
  expect(rows_of(2, {0x1p700, 0x1p-700, 0, 1}), {2, 0x1p700}, {0x1p-700, 0x1p700});
  expect(Dense(7, 7, [](Index i, Index j) { return i == j ? 1 : (i == j + 1 ? -1000 : 0); }), {1, 0, 0, 0, 0, 0, 0},
         {1, 1e3, 1e6, 1e9, 1e12, 1e15, 1e18});

  const auto s = solve(batch_of<double>({rows_of(2, {1.5e18, 1.9, 1.9, 0.1})}), batch_of<double>({rows_of(1, {1, 1})}));
  expect_entries(Type::f64, denses_of(s.x())[0], rows_of(1, {-1.2e-17, 10}));
}

TEST(BatchSolve, KeepsTinyUnknownsThatLargeOnesDependOn) {
  const Index n = 6;
  Dense a = integers(Type::f64, n, n) - (Wide{10} * eye(n, n));
  Dense x = integers(Type::f64, n, 1, 2) - Dense(n, 1, [](Index, Index) { return 9; });
  for (Index i = 0; i < n; i += 2) {
    x(i, 0) *= 0x1p-330;
    for (Index j = 1; j < n; j += 2) a(i, j) = 0;
  }
  expect_solved<double>({{Wide{7} * a, a * x, x}});
}

TEST(BatchSolve, FitsALineThroughManyPointsInSinglePrecision) {
  const Dense a(is_quick() ? 25'000 : 300, 2,
                [](Index i, Index j) { return j == 0 ? 1 : 2020 + (static_cast<double>(i % 1024) / 1024); });
  const Dense x = rows_of(1, {-2020, 1});
  expect_solved<float>({{a, a * x, Wide{7} * x}});
}

TEST(BatchSolve, GivesZeroWhereBIsOrthogonalToA) {
  const auto s =
      solve(batch_of<double>({rows_of(2, {0.1, 0.7, 0.3, 0.2, 0.1, 0.7})}), batch_of<double>({rows_of(1, {1, 0, -1})}));
  EXPECT_EQ(s.statuses()[0], Status::ok);
  EXPECT_EQ(denses_of(s.x())[0], Dense(2, 1));
}

TEST(BatchSolve, ReportsTheBackwardErrorOfTheRoundedSolution) {
  const auto s = solve(batch_of<float>({rows_of(1, {3})}), batch_of<float>({rows_of(1, {1})}));
  EXPECT_FLOAT_EQ(s.backward_errors()[0], static_cast<float>(((3 * double{1.0F / 3}) - 1) / 2));
}

TEST(BatchSolve, TellsOfASolutionAtTheEndsOfTheRange) {
  const auto s = solve(batch_of<float>({rows_of(1, {0x1p-100}), rows_of(1, {7 * 0x1p100})}),
                       batch_of<float>({rows_of(1, {0x1p100}), rows_of(1, {0x1p-40})}));
  EXPECT_THAT(s.statuses(), testing::ElementsAre(Status::overflow, Status::ok));
  EXPECT_GT(expect_bounded(denses_of(s.x())[1], rows_of(1, {0x1p-140}), s.error_bounds()[1]), 1e-4);
}

TEST(BatchSolve, TakesTheCallersRankTolerance) {
  const auto a = batch_of<double>({eye(2, 2), rows_of(2, {1, 1, 1, 1.0001})});
  EXPECT_THAT(solve(a, a, {.rank_tolerance = 1e-3}).statuses(), testing::ElementsAre(Status::ok, Status::singular));
  EXPECT_THAT(solve(a, a).failures(), testing::IsEmpty());
}

}  // namespace
}  // namespace tegula::test::batch_solve
