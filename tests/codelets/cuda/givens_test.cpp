#include "codelets/cuda/givens.hpp"

#include <fmt/format.h>

#include "tests/codelets/cuda/device.hpp"

namespace tegula::cuda_test {
namespace {

namespace cuda = detail::cuda;
using detail::Shape;

template <Scalar T>
Dense<T> stacked(const Dense<T>& top, const Dense<T>& bottom) {
  return tabulate<T>(top.rows + bottom.rows, top.cols,
                     [&](Index i, Index j) { return i < top.rows ? top(i, j) : bottom(i - top.rows, j); });
}

/// The header's definition of what the tangents do to the top block stacked on the other, one rotation at a time.
template <Scalar T>
Dense<T> by_definition(const Dense<T>& tangents, Dense<T> both) {
  const Index w = tangents.cols;
  for (Index i = 0; i < tangents.rows; ++i) {
    for (Index j = 0; j < w; ++j) {
      const Real<T> c = 1 / std::hypot(Real<T>{1}, std::abs(tangents(i, j)));
      const T s = c * tangents(i, j);
      for (Index k = 0; k < both.cols; ++k) {
        const T x = both(j, k);
        both(j, k) = (c * x) + (conjugate(s) * both(w + i, k));
        both(w + i, k) = (c * both(w + i, k)) - (s * x);
      }
    }
  }
  return both;
}

/// Its diagonal is real, and of both signs.
template <Scalar T>
Dense<T> random_r(Index w) {
  Dense<T> r = random_dense<T>(w, w, 2);
  for (Index j = 0; j < w; ++j) r(j, j) = std::real(r(j, j));
  return r;
}

template <class T>
class CudaGivens : public DeviceTest {
 protected:
  struct Folded {
    Dense<T> r;
    Dense<T> tangents;
  };

  Folded annihilate(bool seed, const Dense<T>& r, const Dense<T>& a) {
    const auto triangle = upload(r);
    const auto tangents = unwritten<T>(a.rows, a.cols);
    cuda::annihilate(gpu(), seed, triangle.block(), upload(a).block(), tangents.block());
    return {triangle.fetch(), tangents.fetch()};
  }

  Dense<T> rotate(Op op, const Dense<T>& tangents, const Dense<T>& both) {
    const auto result = upload(both);
    cuda::rotate(gpu(), op, upload(tangents).block(), result.block().row_range(0, tangents.cols),
                 result.block().row_range(tangents.cols, tangents.rows));
    return result.fetch();
  }

  /// The rotations take R on top of A to the new R on top of zeros.
  Folded check_annihilate(bool seed, const Dense<T>& a) {
    SCOPED_TRACE(fmt::format("{} x {}", a.rows, a.cols));
    const Index w = a.cols;
    const Dense<T> r = seed ? Dense<T>(w, w) : random_r<T>(w);
    Folded f = annihilate(seed, seed ? Dense<T>(w, w, not_a_number<T>) : r, a);
    EXPECT_EQ(triangle(f.r, Uplo::lower, Diagonal::unit), triangle(r, Uplo::lower, Diagonal::unit));
    for (Index j = 0; j < w; ++j) EXPECT_EQ(std::imag(f.r(j, j)), 0);
    const Dense<T> x = random_dense<T>(w, 2, 3);
    EXPECT_LT(error_ratio(by_definition(f.tangents, stacked(triangle(r, Uplo::upper), a) * x),
                          stacked(triangle(f.r, Uplo::upper) * x, Dense<T>(a.rows, 2)), a.rows + w),
              sound);
    return f;
  }
};
TYPED_TEST_SUITE(CudaGivens, Scalars);

TYPED_TEST(CudaGivens, AnnihilateFoldsABlockIntoTheTriangle) {
  for (const auto [h, w] :
       {Shape{0, 3}, {3, 0}, {1, 1}, {70, 1}, {8, 8}, {25, 8}, {26, 8}, {1, 64}, {40, 51}, {131, 64}, {1000, 5}}) {
    this->check_annihilate(false, random_dense<TypeParam>(h, w));
  }
}

TYPED_TEST(CudaGivens, SeedIgnoresTheTriangleAndLeavesZerosInTheFirstRows) {
  using T = TypeParam;
  for (const auto [h, w] : {Shape{1, 1}, {8, 8}, {50, 33}, {64, 64}}) {
    Dense<T> a = random_dense<T>(h, w);
    for (Index i = 0; i < h; ++i) a(i, w / 2) = 0;
    const Dense<T> tangents = this->check_annihilate(true, a).tangents;
    EXPECT_EQ(tangents, triangle(tangents, Uplo::lower));
    const Dense<T> c = this->rotate(Op::adjoint, tangents, stacked(Dense<T>(w, 3), random_dense<T>(h, 3)));
    EXPECT_EQ(slice(c, w, 0, w, 3), Dense<T>(w, 3));
  }
}

TYPED_TEST(CudaGivens, ZerosAreSkipped) {
  using T = TypeParam;
  const Dense<T> a = triangle(random_dense<T>(40, 9), Uplo::upper);
  const Dense<T> tangents = this->check_annihilate(false, a).tangents;
  EXPECT_EQ(tangents, triangle(tangents, Uplo::upper));

  Dense<T> both = random_dense<T>(49, 2);
  both(30, 0) = not_a_number<T>;  // In a row with no rotations, so it stays there.
  for (const Op op : {Op::none, Op::adjoint}) {
    const Dense<T> result = this->rotate(op, tangents, both);
    EXPECT_EQ(std::ranges::count_if(result.entries, [](T x) { return std::isnan(std::abs(x)); }), 1);
    EXPECT_EQ(slice(result, 18, 1, 31, 1), slice(both, 18, 1, 31, 1));
  }
}

TYPED_TEST(CudaGivens, AnnihilateNeitherOverflowsNorUnderflows) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  const auto fold = [this](Real<T> f, Real<T> g) {
    return this->annihilate(false, Dense<T>(1, 1, f), Dense<T>(1, 1, g)).r;
  };
  for (const Real<T> unit : {Limits::denorm_min(), Limits::min(), Limits::max() / 8}) {
    EXPECT_LT(error_ratio(fold(3 * unit, 4 * unit), Dense<T>(1, 1, 5 * unit), 1), sound);
  }
  EXPECT_EQ(fold(Limits::denorm_min(), -Limits::max()), Dense<T>(1, 1, Limits::max()));
  EXPECT_EQ(fold(Limits::max(), Limits::denorm_min()), Dense<T>(1, 1, Limits::max()));
  EXPECT_TRUE(std::isnan(std::real(fold(1, not_a_number<T>)(0, 0))));
}

TYPED_TEST(CudaGivens, LongRunOfSlightRotationsDoesNotDrift) {
  using T = TypeParam;
  const Dense<T> a = T{static_cast<Real<T>>(8 * std::sqrt(epsilon<T>))} * random_dense<T>(60000, 1);
  const Dense<T> r(1, 1, T{1.37F});  // Just above a power of two, its products with the cosines would be near ties.
  const Dense<T> norm(1, 1, static_cast<Real<T>>(frobenius(stacked(r, a))));
  EXPECT_LT(error_ratio(this->annihilate(false, r, a).r, norm, a.rows), sound);
}

TYPED_TEST(CudaGivens, TangentsMayTakeThePlaceOfTheBlock) {
  using T = TypeParam;
  const Dense<T> a = random_dense<T>(70, 9);
  const auto r = this->upload(random_r<T>(9));
  const auto in_place = this->upload(a);
  cuda::annihilate(this->gpu(), false, r.block(), in_place.block(), in_place.block());
  EXPECT_EQ(in_place.fetch(), this->annihilate(false, random_r<T>(9), a).tangents);
}

TYPED_TEST(CudaGivens, RotateAppliesAndUndoesTheRotations) {
  using T = TypeParam;
  const std::vector<std::array<Index, 3>> sizes{{0, 2, 3},   {3, 0, 2},    {3, 2, 0},   {1, 1, 1},
                                                {70, 1, 17}, {8, 8, 8},    {25, 8, 16}, {26, 8, 35},
                                                {2, 64, 17}, {101, 64, 5}, {500, 3, 2}};
  for (const auto& [h, w, cols] : sizes) {
    SCOPED_TRACE(fmt::format("{} x {} on {} columns", h, w, cols));
    const Dense<T> tangents = T{2} * random_dense<T>(h, w);
    const Dense<T> before = random_dense<T>(w + h, cols, 2);
    const Dense<T> after = by_definition(tangents, before);
    EXPECT_LT(error_ratio(this->rotate(Op::adjoint, tangents, before), after, h + w), sound);
    EXPECT_LT(error_ratio(this->rotate(Op::none, tangents, after), before, h + w), sound);
  }
}

TYPED_TEST(CudaGivens, RefusesMoreColumnsThanItHasStages) {
  const Dense<TypeParam> wide(1, cuda::widest_rotations + 1);
  EXPECT_THROW(this->annihilate(false, random_r<TypeParam>(wide.cols), wide), std::logic_error);
  EXPECT_THROW(this->rotate(Op::none, wide, Dense<TypeParam>(wide.cols + 1, 1)), std::logic_error);
}

}  // namespace
}  // namespace tegula::cuda_test
