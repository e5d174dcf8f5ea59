#include "codelets/cpu/qr_iteration.hpp"

#include <random>

#include "tests/codelets/cpu/targets.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

namespace cpu = detail::cpu;

TEST(CpuIteration, SolvesTridiagonalsWhoseEntriesSpanAnyRange) {
  std::mt19937 engine(1);  // NOLINT(*-msc32-c,*-msc51-cpp): the same cases in every run.
  for (int trial = 0; trial < 600; ++trial) {
    const Index n = 1 + (trial % cpu::most_iterated);
    const int span = std::array{1, 30, 1200}.at(static_cast<std::size_t>(trial % 3));
    const auto entry = [&] {
      return std::ldexp(static_cast<double>(engine() % 7) - 3,
                        200 - static_cast<int>(engine() % static_cast<unsigned>(span)));
    };
    cpu::Diagonals t;
    Dense a(n, n);
    for (Index i = 0; i < n; ++i) {
      a(i, i) = t.d.emplace_back(trial % 5 == 0 ? 0 : entry());
      if (i > 0) a(i, i - 1) = a(i - 1, i) = t.e.emplace_back(entry());
    }
    std::vector<double> basis;
    const cpu::Spectrum found = cpu::iterate(t, 0, n, block_of(basis, n, n));
    const Dense x = dense_of(basis, n, n);
    SCOPED_TRACE(trial);
    expect_orthonormal(Type::f64, x);
    ASSERT_LT(ratio(Type::f64, a * x - x * diagonal_matrix(found.values, n, n), norm1(a), n), threshold);
    EXPECT_EQ(dense_of(found.last, 1, n), x.block(n - 1, 0, 1, n));
    EXPECT_EQ(cpu::iterate<double>(t, 0, n, {}).values, found.values);
  }
}

}  // namespace
}  // namespace tegula::test
