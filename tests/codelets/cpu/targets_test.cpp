#include "tests/codelets/cpu/targets.hpp"

#include "codelets/cpu/direct.hpp"
#include "codelets/cpu/packed.hpp"

namespace tegula::test {
namespace {

using namespace detail;

/// By the processor's own account, and not by Highway's. Zero if we have no products for it.
Index widest_vector_bytes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) return 64;
  return __builtin_cpu_supports("avx2") ? 32 : 0;
#elif defined(__aarch64__)
  return 16;
#else
  return 0;
#endif
}

void expect_own_kernels() {
  SCOPED_TRACE(cpu::simd::target());
  EXPECT_EQ(cpu::simd::micro_panel_bytes(), widest_vector_bytes());
  EXPECT_EQ(cpu::direct<double>() != nullptr, widest_vector_bytes() > 0);
}

TEST(CpuTarget, OurKernelsUseTheWidestVectorsOfThisProcessor) { expect_own_kernels(); }

// A newer target has a lower bit, so this claims all that Highway has or will have.
TEST(CpuTarget, OurKernelsStayOnWhereHighwayHasANewerTarget) {
#ifdef __aarch64__
  constexpr std::int64_t newer = HWY_NEON - 1;
#else
  constexpr std::int64_t newer = HWY_AVX3 - 1;
#endif
  hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() | newer);
  expect_own_kernels();
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace tegula::test
