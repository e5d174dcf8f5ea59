// Small sparse systems with units on both sides, weights and residuals, beside their exact solutions.
#include <numeric>
#include <random>

#include "tests/support/exact.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

enum class Form { square, tall, wide };

struct DrawnSystem {
  Dense core;  ///< A without its units.
  Dense a;
  Dense b;
};

/// Whole numbers and powers of two give exact zeros, ties and singular matrices; the other kinds give rounding.
DrawnSystem draw_system(Type type, Form form, unsigned seed) {
  std::mt19937 engine(seed);
  const auto below = [&](Index count) { return static_cast<Index>(engine() % count); };
  const auto uniform = [&] { return (static_cast<double>(engine()) / 0x1p31) - 1; };
  const bool whole = below(3) == 0;
  const bool exact_units = below(2) == 0;
  const double bits = (epsilon(type) > 1e-10 ? 10 : 25) * static_cast<double>(1 + below(2));
  const auto number = [&] {
    const Wide x{3 * uniform(), type == Type::c64 || type == Type::c128 ? 3 * uniform() : 0};
    return whole ? Wide{std::round(x.real()), std::round(x.imag())} : x;
  };
  const auto draw_units = [&](Index count) {
    std::vector<double> units(static_cast<std::size_t>(count));
    for (double& unit : units) unit = std::exp2(exact_units ? std::round(bits * uniform()) : bits * uniform());
    return [units](Index k) { return units[static_cast<std::size_t>(k)]; };
  };

  const Index n = 2 + below(6);
  const Index m = n + (form == Form::square ? 0 : 1 + below(4));
  Dense core(m, n, [&](Index, Index) { return below(3) == 0 ? number() : 0; });
  for (Index j = 0, shift = below(m); j < n; ++j) core((j + shift) % m, j) = number();
  core = rounded(type, form == Form::wide ? op(Op::transpose, core) : core);
  const auto rows = draw_units(core.rows);
  const Dense weighted = scaled(core, rows);
  const Dense dense(core.rows, 1, [&](Index, Index) { return number(); });
  const Dense sparse(core.rows, 1, [&](Index, Index) { return below(2) == 0 ? number() : 0; });
  const Dense x(core.cols, 1, [&](Index, Index) { return static_cast<double>(below(3) - 1); });
  const std::array sides{scaled(dense, rows), dense, scaled(sparse, rows), weighted * x};
  return {core, rounded(type, scaled(weighted, {}, draw_units(core.cols))), rounded(type, sides.at(below(4)))};
}

template <Scalar T>
void expect_right_answers(Form form) {
  constexpr Type type = type_of<T>;
  const char* const asked = std::getenv("TEGULA_TEST_DRAWS");
  const unsigned count = asked != nullptr ? std::stoul(asked) : (is_quick() ? 120 : 4);
  for (unsigned seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    const auto [core, a, b] = draw_system(type, form, seed);
    const Distribution tiles = seed % 8 == 0 ? small_tiles(3) : Distribution{};
    const auto solved = [&](const SolveOptions& options) {
      return solve(matrix_of<T>(a, tiles), matrix_of<T>(b, {}), options);
    };
    if (!exact_solution(core, b)) {  // It is singular, or else only by the rounding of its units it is not.
      EXPECT_THROW((void)solved({form == Form::square ? SolveMethod::automatic : SolveMethod::qr}), Singular);
      continue;
    }
    const Dense expected = exact_solution(a, b).value_or(Dense{});
    try {
      const auto s = solved({});
      const Dense x = dense_of(s.x());
      const double error = normwise_error(x, expected);
      EXPECT_EQ(s.rank(), std::min(a.rows, a.cols)) << s.fallback();
      EXPECT_LT(error, threshold * epsilon(type)) << s.fallback();
      EXPECT_LE(error, s.error_bound() + 0x1p-52);
      EXPECT_LT(s.backward_error(), threshold * epsilon(type)) << s.fallback();
      if (form == Form::square) {
        EXPECT_NEAR(s.backward_error(), exact_backward_error(a, b, x), 1e-6 * epsilon(type));
      }

      const auto plain = solved({.refine = false});
      EXPECT_LE(normwise_error(dense_of(plain.x()), expected), plain.error_bound() + 0x1p-52);
    } catch (const NumericalError& error) {
      ADD_FAILURE() << error.what();
    }
  }
}

TEGULA_TYPED_SUITE(SolveProperty);

TYPED_TEST(SolveProperty, SquareSystemsAreRightAndBounded) { expect_right_answers<TypeParam>(Form::square); }
TYPED_TEST(SolveProperty, WeightedFitsAreRightAndBounded) { expect_right_answers<TypeParam>(Form::tall); }
TYPED_TEST(SolveProperty, LeastNormsAreRightAndBounded) { expect_right_answers<TypeParam>(Form::wide); }

}  // namespace
}  // namespace tegula::test
