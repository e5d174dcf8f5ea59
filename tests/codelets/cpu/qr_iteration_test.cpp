#include "codelets/cpu/qr_iteration.hpp"

#include <random>

#include "tests/codelets/cpu/targets.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

namespace cpu = detail::cpu;

/// Small whole numbers, zeros among them, times powers of two from a narrow or a wide range.
std::pair<cpu::Diagonals, Dense> two_diagonals(bool bidiagonal, int trial) {
  std::mt19937 engine(static_cast<unsigned>(trial));
  const Index n = 1 + (trial % cpu::most_iterated);
  const int span = std::array{1, 30, 1200}.at(static_cast<std::size_t>(trial % 3));
  const auto entry = [&] {
    const auto whole = static_cast<double>(engine() % 7) - 3;
    return std::ldexp(whole, 200 - static_cast<int>(engine() % static_cast<unsigned>(span)));
  };
  cpu::Diagonals t{.bidiagonal = bidiagonal, .d = {}, .e = {}};
  Dense a(n, n);
  for (Index i = 0; i < n; ++i) {
    a(i, i) = t.d.emplace_back(trial % 5 == 0 ? 0 : entry());
    if (i > 0) a(i - 1, i) = t.e.emplace_back(entry());
    if (i > 0 && !bidiagonal) a(i, i - 1) = t.e.back();
  }
  return {t, a};
}

TEST(CpuIteration, SolvesTwoDiagonalsWhoseEntriesSpanAnyRange) {
  for (int trial = 0; trial < 1200; ++trial) {
    SCOPED_TRACE(trial);
    const auto [t, a] = two_diagonals(trial % 2 == 1, trial / 2);
    const Index n = a.rows;
    std::vector<double> right;
    std::vector<double> left;
    const std::array bases{block_of(right, n, n), block_of(left, n, n)};
    const cpu::Spectrum found = cpu::iterate<double>(t, 0, n, std::span(bases).first(t.bidiagonal ? 2 : 1));
    const Dense v = dense_of(right, n, n);
    const Dense u = t.bidiagonal ? dense_of(left, n, n) : v;
    expect_orthonormal(Type::f64, u);
    expect_orthonormal(Type::f64, v);
    ASSERT_LT(ratio(Type::f64, a * v - u * diagonal_matrix(found.values, n, n), norm1(a), n), threshold);
    EXPECT_TRUE(!t.bidiagonal || std::ranges::min(found.values) >= 0);
    EXPECT_EQ(dense_of(found.last, 1, n), v.block(n - 1, 0, 1, n));
    EXPECT_EQ(cpu::iterate<double>(t, 0, n, {}).values, found.values);
  }
}

TEST(CpuIteration, ConvergesAmongSingularValuesThatAgreeToRounding) {
  std::mt19937 engine(1);  // NOLINT(*-msc32-c,*-msc51-cpp): the same cases in every run.
  const auto roundings = [&] { return 0x1p-54 * (static_cast<double>(engine() % 33) - 16); };
  for (int trial = 0; trial < 2000; ++trial) {
    const double size = 1 + (trial / 2000.0);
    cpu::Diagonals t{.bidiagonal = true, .d = std::vector<double>(9), .e = std::vector<double>(8)};
    std::ranges::generate(t.d, [&] { return size + roundings(); });
    std::ranges::generate(t.e, roundings);
    ASSERT_THAT(cpu::iterate<double>(t, 0, 9, {}).values, testing::Each(testing::DoubleNear(size, 0x1p-46)));
  }
}

}  // namespace
}  // namespace tegula::test
