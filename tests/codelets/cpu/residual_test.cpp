#include "codelets/cpu/residual.hpp"

#include "tests/codelets/cpu/targets.hpp"

namespace tegula::test {
namespace {

TEGULA_TYPED_SUITE(DoubledProduct);

// X is 2^50 + Y for small whole Y, and its low word is 2^-20 Y. So the products need some 60 bits, and their exact sums
// follow from two products of small numbers.
TYPED_TEST(DoubledProduct, IsExactForEveryShapeAndInstructionSet) {
  using T = TypeParam;
  using W = detail::Double<T>;
  on_every_target([] {
    for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {3, 9}, {16, 8}, {37, 21}}) {
      for (const Op how : {Op::none, Op::adjoint}) {
        const Dense a = integers(type_of<T>, m, n);
        const Dense factor = op(how, a);
        const Dense y = integers(type_of<T>, factor.cols, 2, 2);
        const Dense large(y.rows, 2, [](Index, Index) { return 0x1p50; });
        auto entries = array_of<T>(a);
        auto high = array_of<W>(large - Wide{-1} * y);
        auto low = array_of<W>(0x1p-20 * y);
        std::vector<W> sums(static_cast<std::size_t>(factor.rows * 8), W(NAN));
        for (const bool fresh : {true, false}) {
          detail::cpu::doubled_product<T>(how, 0, fresh, block_of(entries, m, n), block_of(high, y.rows, 2),
                                          block_of(low, y.rows, 2), block_of(sums, factor.rows, 8));
        }
        const Dense words = dense_of(sums, factor.rows, 8);
        const auto word = [&](Index k) {
          return Dense(factor.rows, 2, [&](Index i, Index j) { return words(i, (4 * j) + k); });
        };
        EXPECT_EQ((word(0) - Wide{2} * (factor * large)) - Wide{-1} * word(1), Wide{2} * (factor * y));
        EXPECT_EQ(word(2), 0x1p-19 * (factor * y));
      }
    }
  });
}

}  // namespace
}  // namespace tegula::test
