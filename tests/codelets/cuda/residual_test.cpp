#include "codelets/cuda/residual.hpp"

#include "tests/codelets/cuda/device.hpp"

namespace tegula::cuda_test {
namespace {

template <class T>
class CudaDoubledProduct : public DeviceTest {};
TYPED_TEST_SUITE(CudaDoubledProduct, Scalars);

// X is 2^50 + Y for small whole Y, so the products need some 60 bits. Long sums are shared among threads.
TYPED_TEST(CudaDoubledProduct, IsExact) {
  using T = TypeParam;
  using W = detail::Double<T>;
  const auto whole = []<class S>(S /*type*/, Index m, Index n) {
    return tabulate<S>(m, n, [](Index i, Index j) {
      return with_imaginary_part<S>(static_cast<Real<S>>((((i * 7) + (j * 3)) % 17) - 8),
                                    static_cast<Real<S>>((i + (j * 5)) % 7));
    });
  };
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {5, 300}, {300, 7}}) {
    for (const Op how : {Op::none, Op::adjoint}) {
      const Dense<W> factor = under(how, whole(W{}, m, n));
      const Dense<W> y = whole(W{}, factor.cols, 2);
      const Dense<W> large(y.rows, 2, 0x1p50);
      const auto a = this->upload(whole(T{}, m, n));
      const auto high = this->upload(large - y);
      const auto low = this->upload(W{0x1p-20} * y);
      const auto sums = this->template unwritten<W>(factor.rows, 8);
      for (const bool fresh : {true, false})
        detail::cuda::doubled_product<T>(this->gpu(), how, 0, fresh, a.block(), high.block(), low.block(),
                                         sums.block());
      const Dense<W> words = sums.fetch();
      const auto word = [&](Index k) {
        return tabulate<W>(factor.rows, 2, [&](Index i, Index j) { return words(i, (4 * j) + k); });
      };
      EXPECT_EQ((W{2} * (factor * large) - word(0)) - word(1), W{2} * (factor * y));
      EXPECT_EQ(word(2), W{0x1p-19} * (factor * y));
    }
  }
}

}  // namespace
}  // namespace tegula::cuda_test
