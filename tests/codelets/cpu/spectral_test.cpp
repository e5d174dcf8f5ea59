#include "codelets/cpu/spectral.hpp"

#include <cmath>

#include "tests/codelets/cpu/targets.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

using namespace detail;

TEGULA_TYPED_SUITE(CpuSpectral);

TYPED_TEST(CpuSpectral, FlatProductsAreExactForWholeNumbers) {
  using T = TypeParam;
  const Type type = type_of<T>;
  on_every_target([&] {
    for (const auto& [m, n, left, right] :
         {std::array<Index, 4>{1, 1, 48, 48}, {601, 51, 48, 48}, {37, 99, 0, 48}, {37, 99, 48, 0}, {9, 7, 5, 5}}) {
      const std::array given{integers(type, m, n), integers(type, left, m, 2), integers(type, left, n, 3),
                             integers(type, right, n, 4), integers(type, right, m, 5)};
      std::array<std::vector<T>, 5> arrays;
      std::ranges::transform(given, arrays.begin(), array_of<T>);
      const auto block = [&](std::size_t k) { return block_of(arrays.at(k), given.at(k).rows, given.at(k).cols); };
      cpu::simd::flat_products<T>(block(0), block(1), block(2), block(3), block(4));
      EXPECT_EQ(dense_of(arrays[2], left, n) - given[2], given[1] * given[0]);
      EXPECT_EQ(dense_of(arrays[4], right, m) - given[4], given[3] * op(Op::adjoint, given[0]));
    }
  });
}

// The chase, its reflectors and the merges make sense only together.
TYPED_TEST(CpuSpectral, EveryInstructionSetGivesSoundDecompositions) {
  const Type type = type_of<TypeParam>;
  const Dense a = noise(type, 53, 53);
  const Dense h = rounded(type, a - Wide(-1) * op(Op::adjoint, a));
  on_every_target([&] {
    const Context context = make_context(options());  // It fixes the format of packed panels.
    for (const Distribution& layout : {small_tiles(24), Distribution{53, {1, 1}}}) {  // Two stages, and one.
      const auto e = eigh(matrix_of<TypeParam>(h, layout, context));
      expect_eigenpairs(type, h, values_of(e), dense_of(e.vectors()));
      const auto d = svd(matrix_of<TypeParam>(a, layout, context));
      expect_triplets(type, a, values_of(d), dense_of(d.u()), dense_of(d.vh()));
    }
  });
}

Cauchy with_poles(std::vector<double> poles, std::vector<double> weights) {
  Cauchy m;
  m.poles = std::move(poles);
  m.weights = std::move(weights);
  return m;
}

TEST(CpuSecular, KeepsTheOffsetOfARootThatIsItsPoleToWorkingPrecision) {
  on_every_target([] {
    std::vector<double> roots;
    cpu::simd::find_roots(with_poles({1, 2}, {0x1p-40, 1}), 0, block_of(roots, 2, 2));
    EXPECT_THAT(roots, testing::ElementsAre(1, 2, testing::DoubleEq(0x1p-81), testing::DoubleEq(1)));
  });
}

TEST(CpuSecular, ThrowsIfThereIsNoRoot) {
  std::vector<double> roots;
  const auto search = [&] { cpu::simd::find_roots(with_poles({1, 2, 3}, {1, NAN, 1}), 0, block_of(roots, 3, 2)); };
  EXPECT_THAT(thrown<NumericalError>(search), testing::HasSubstr("did not converge"));
}

}  // namespace
}  // namespace tegula::test
