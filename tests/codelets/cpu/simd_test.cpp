#include <hwy/targets.h>

#include "codelets/cpu/householder.hpp"
#include "codelets/cpu/simd.hpp"
#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using namespace detail;

/// Runs a check with each instruction set that this processor has.
void on_every_target(const std::function<void()>& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
    SCOPED_TRACE(cpu::simd::target());
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

template <Scalar T>
Block<T> block_of(std::vector<T>& array, Index rows, Index cols) {
  array.resize(static_cast<std::size_t>(rows * cols));
  return {array.data(), rows, cols, rows};
}

TEGULA_TYPED_SUITE(CpuKernel);

TYPED_TEST(CpuKernel, FactorsAndAppliesChainsOfLeaves) {
  using T = TypeParam;
  on_every_target([] {
    for (const auto& [m, n, leaf] :
         {std::array<Index, 3>{1, 1, 1}, {5, 19, 19}, {100, 8, 32}, {77, 21, 25}, {150, 70, 70}}) {
      const Dense a = noise(type_of<T>, m, n);
      auto v = array_of<T>(a);
      auto q = array_of<T>(eye(m, m));
      auto r = v;
      std::vector<T> scalars;
      const Block<T> tau = block_of(scalars, std::min(m, n), (m + leaf - 1) / leaf);
      cpu::simd::factor_leaves(leaf, block_of(v, m, n), tau);
      cpu::simd::apply_leaves<T>(Op::none, leaf, block_of(v, m, n), tau, block_of(q, m, m));
      cpu::simd::apply_leaves<T>(Op::adjoint, leaf, block_of(v, m, n), tau, block_of(r, m, n));
      const Dense packed = dense_of(v, m, n);
      const Dense triangle(m, n, [&](Index i, Index j) { return i <= j ? packed(i, j) : 0; });
      expect_qr(type_of<T>, a, dense_of(q, m, m), triangle);
      EXPECT_LT(ratio(type_of<T>, dense_of(r, m, n) - triangle, norm1(a), std::max(m, n)), threshold);
    }
  });
}

TYPED_TEST(CpuKernel, FactorsPanelsInCompactWyForm) {
  using T = TypeParam;
  on_every_target([] {
    for (const auto& [m, w] : {std::pair<Index, Index>{1, 1}, {13, 13}, {90, 32}, {700, 101}}) {
      const Dense a = noise(type_of<T>, m, w);
      auto v = array_of<T>(a);
      std::vector<T> t;
      std::vector<T> r;
      cpu::factor_panel(block_of(v, m, w), block_of(t, w, w), block_of(r, w, w));
      const Dense reflectors = dense_of(v, m, w);
      const Dense q = eye(m, w) - reflectors * (dense_of(t, w, w) * op(Op::adjoint, reflectors.block(0, 0, w, w)));
      expect_qr(type_of<T>, a, q, dense_of(r, w, w));
    }
  });
}

TEST(CpuLargest, FindsTheLargestValueAndAnyNanAtEveryPosition) {
  on_every_target([] {
    for (std::size_t at = 0; at < 70; ++at) {
      std::vector<float> values(70, 1);
      values[at] = -3;
      EXPECT_EQ(cpu::simd::largest(values.data(), 70), 3);
      values[at] = at % 2 == 0 ? NAN : -INFINITY;
      EXPECT_TRUE(std::isnan(cpu::simd::largest(values.data(), 70)));
    }
  });
}

}  // namespace
}  // namespace tegula::test
