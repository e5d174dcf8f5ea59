#include <cmath>

#include "tests/codelets/cpu/targets.hpp"
#include "tests/support/batches.hpp"

namespace tegula::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Extents = std::vector<std::pair<Index, Index>>;

constexpr std::array ops{Op::none, Op::transpose, Op::adjoint};
constexpr std::array layouts{Layout::column_major, Layout::row_major};

template <std::floating_point R>
R fused(R a, R x, R s) {
  return std::fma(a, x, s);
}

template <class R>
std::complex<R> fused(std::complex<R> a, std::complex<R> x, std::complex<R> s) {
  return {std::fma(-a.imag(), x.imag(), std::fma(a.real(), x.real(), s.real())),
          std::fma(a.imag(), x.real(), std::fma(a.real(), x.imag(), s.imag()))};
}

/// The order that <tegula/gemv.hpp> states.
template <Scalar T>
Dense in_order(T alpha, const Dense& a, const Dense& x, T beta, Dense y) {
  for (Index i = 0; i < a.rows; ++i) {
    std::array<T, 32> s{};
    for (Index k = 0; k < a.cols; ++k) s.at(k % 32) = fused(narrow<T>(a(i, k)), narrow<T>(x(k, 0)), s.at(k % 32));
    for (std::size_t h = 16; h > 0; h /= 2) {
      for (std::size_t l = 0; l < h; ++l) s.at(l) += s.at(l + h);
    }
    y(i, 0) = fused(alpha, s[0], beta == T{0} ? T{0} : fused(beta, narrow<T>(y(i, 0)), T{0}));
  }
  return y;
}

/// With all the digits of the type, so that products round.
Dense dense_noise(Type type, Index rows, Index cols, unsigned seed) {
  return rounded(type, Wide{1.0 / 3} * noise(type, rows, cols, seed));
}

Dense as_stored(const Dense& a, Layout layout) { return op(layout == Layout::row_major ? Op::transpose : Op::none, a); }

/// The product by a matrix in the caller's memory, with vectors that have gaps.
template <Scalar T>
Dense by_views(T alpha, const Dense& a, Layout layout, const Dense& x, T beta, const Dense& y, GemvOptions options) {
  const auto spread = [](const Dense& v, Index stride) {
    return array_of<T>({stride, v.rows, [&](Index i, Index j) { return i == 0 ? v(j, 0) : Wide(NAN); }});
  };
  const std::vector<T> entries = array_of<T>(as_stored(a, layout));
  const std::vector<T> factor = spread(x, 3);
  std::vector<T> result = spread(y, 2);
  const Index ld = std::max<Index>(layout == Layout::row_major ? a.cols : a.rows, 1);
  gemv(alpha, view(ctx(), entries.data(), a.rows, a.cols, ld, {.layout = layout}),
       vector_view(ctx(), factor.data(), x.rows, 3), beta, vector_view(ctx(), result.data(), y.rows, 2), options);
  const Dense both = op(Op::transpose, dense_of(result, 2, y.rows));
  EXPECT_TRUE(is_lost(both.block(0, 1, y.rows, 1)));
  return both.block(0, 0, y.rows, 1);
}

TEGULA_TYPED_SUITE(GemvTest);

TYPED_TEST(GemvTest, IsExactOnIntegersForEveryOpLayoutAndGrid) {
  using T = TypeParam;
  for (const auto& [m, n] : Extents{{0, 3}, {3, 0}, {1, 1}, is_quick() ? std::pair(150, 77) : std::pair(35, 18)}) {
    const Dense a = integers(type_of<T>, m, n);
    for (const Op how : ops) {
      const Dense product = op(how, a);
      const Dense x = integers(type_of<T>, product.cols, 1, 2);
      const Dense y = integers(type_of<T>, product.rows, 1, 3);
      const Dense expected = Wide{2} * (product * x) - y;
      for (const Layout layout : layouts) EXPECT_EQ(by_views<T>(2, a, layout, x, -1, y, {how}), expected);
      for (const Grid grid : grids()) {
        auto row = matrix_of<T>(Wide(NAN) * op(Op::transpose, y));
        gemv(1, matrix_of<T>(a, {{16, 11}, grid}), matrix_of<T>(x), 0, row, {how});
        EXPECT_EQ(dense_of(row), op(Op::transpose, product * x));
      }
    }
  }
}

TYPED_TEST(GemvTest, HasTheSameBitsInPlainArraysAsInAGraph) {
  using T = TypeParam;
  if (!is_quick()) GTEST_SKIP() << "only a process on its own and without GPUs has both ways";
  const Context in_graphs({.gpus = 0, .trace = true});
  const std::vector<T> a = array_of<T>(dense_noise(type_of<T>, 40, 40, 1));
  const std::vector<T> x = array_of<T>(dense_noise(type_of<T>, 40, 1, 2));
  for (const Layout layout : layouts) {
    for (const Op how : ops) {
      const auto product = [&](const Context& context) {
        std::vector<T> y = x;
        const Index m = how == Op::none ? 33 : 21;
        gemv(T{2}, view(context, a.data(), 40, 40, 40, {.layout = layout}).block(5, 2, 33, 21),
             vector_view(context, x.data(), 54 - m), T{3}, vector_view(context, y.data(), 40).block(1, 0, m, 1),
             {.op = how});
        return y;
      };
      EXPECT_EQ(product(ctx()), product(in_graphs));
      EXPECT_NE(product(ctx()), x);
    }
  }
}

TYPED_TEST(GemvTest, HasTheSameBitsAtAnyAddress) {
  using T = TypeParam;
  if (!is_quick()) GTEST_SKIP() << "it is a matter of the cores' kernels";
  constexpr Index m = 261;
  constexpr Index n = 139;
  for (const Op how : ops) {
    const auto product = [&](const Dense& a, const Dense& x, Index offset) {
      std::vector<T> entries = array_of<T>(a);
      entries.insert(entries.begin(), static_cast<std::size_t>(offset), narrow<T>(NAN));
      const std::vector<T> factor = array_of<T>(x);
      std::vector<T> y(static_cast<std::size_t>(m + n - x.rows));
      gemv(T{1}, view(ctx(), entries.data() + offset, m, n, m), vector_view(ctx(), factor.data(), x.rows), T{0},
           vector_view(ctx(), y.data(), std::ssize(y)), {.op = how});
      return dense_of(y, std::ssize(y), 1);
    };
    const Index terms = how == Op::none ? n : m;
    const Dense whole = integers(type_of<T>, m, n);
    const Dense whole_x = integers(type_of<T>, terms, 1, 2);
    const Dense a = dense_noise(type_of<T>, m, n, 1);
    const Dense x = dense_noise(type_of<T>, terms, 1, 2);
    on_every_target([&] {
      EXPECT_EQ(product(whole, whole_x, 0), op(how, whole) * whole_x);
      const Dense expected = product(a, x, 0);
      for (Index offset = 1; offset < 16; ++offset) EXPECT_EQ(product(a, x, offset), expected) << offset;
    });
  }
}

TYPED_TEST(GemvTest, InOrderHasTheBitsOfItsDefinitionForAnyTilesAndLaunch) {
  using T = TypeParam;
  const T alpha = narrow<T>({0.7, -0.3});
  const T beta = narrow<T>({1.1, 0.9});
  int warps = 4;
  for (const Op how : ops) {
    const Dense product = dense_noise(type_of<T>, is_quick() ? 37 : 5, 301, 1);
    const Dense a = op(how, product);
    const Dense x = dense_noise(type_of<T>, product.cols, 1, 2);
    const Dense y = dense_noise(type_of<T>, product.rows, 1, 3);
    const Dense expected = in_order(alpha, product, x, beta, y);
    const auto check = [&] {
      for (const Layout layout : layouts) {
        warps = warps == 16 ? 4 : 2 * warps;
        EXPECT_EQ(by_views(alpha, a, layout, x, beta, y, {how, true, {warps, warps == 4 ? 1 : 0}}), expected);
      }
      auto result = matrix_of<T>(y);
      gemv(alpha, matrix_of<T>(a, small_tiles(77)), matrix_of<T>(x, {}), beta, result, {how, true});
      EXPECT_EQ(dense_of(result), expected);
    };
    is_quick() ? on_every_target(check) : check();
  }
}

TYPED_TEST(GemvTest, MultipliesEachMatrixOfABatch) {
  using T = TypeParam;
  for (const Op how : ops) {
    const Denses a = unstacked(dense_noise(type_of<T>, Index{34} * 3, 6, 1), 34, 3);
    const Dense product = op(how, a[5]);
    const Denses x = noises(type_of<T>, 6, product.cols, 1, 2);
    const Denses y = noises(type_of<T>, 6, product.rows, 1, 3);
    const Dense expected = in_order<T>(3, product, x[5], -1, y[5]);
    for (const Layout layout : layouts) {
      const bool ordered = (how == Op::adjoint) == (layout == Layout::row_major);
      const auto result = batch_of<T>(y);
      EXPECT_THAT(gemv(3, batch_of<T>(a, layout), batch_of<T>(x), -1, result, {how, ordered}).failures(),
                  ElementsAre());
      EXPECT_LE(ratio(type_of<T>, denses_of(result)[5] - expected, norm1(product), 34), ordered ? 0 : threshold);
    }
  }
}

template <Half H>
void expect_widened() {
  const auto packed = [](const Dense& a) {
    std::vector<H> array;
    for (const float x : array_of<float>(a)) array.emplace_back(x);
    return array;
  };
  const auto widened = [](const std::vector<H>& array, Index rows, Index cols) {
    return dense_of(std::vector<float>(array.begin(), array.end()), rows, cols);
  };
  std::vector<H> a = packed(noise(Type::f32, 70, 35));
  a[3].bits = 1;  // The least subnormal number.
  for (const Op how : {Op::none, Op::transpose}) {
    const Dense product = op(how, widened(a, 70, 35));
    const std::vector<H> x = packed(noise(Type::f32, product.cols, 1, 2));
    const Dense expected = in_order<float>(1, product, widened(x, product.cols, 1), 0, {product.rows, 1});
    const auto matrix = view(ctx(), a.data(), 70, 35);
    const auto factor = vector_view(ctx(), x.data(), product.cols);
    Matrix<float> wide(ctx(), product.rows, 1);
    gemv(1, matrix, factor, 0, wide, {how});
    EXPECT_LT(ratio(Type::f32, dense_of(wide) - expected, norm1(product), 70), threshold);

    std::vector<H> y(static_cast<std::size_t>(product.rows));
    const auto result = vector_view(ctx(), y.data(), product.rows);
    const Dense once_rounded = widened(packed(expected), product.rows, 1);
    gemv(1, matrix, factor, 0, result, {how, true});
    EXPECT_EQ(widened(y, product.rows, 1), once_rounded);
    std::ranges::fill(y, H());
    (void)gemv(1, batch_view(ctx(), a.data(), 1, 70, 35), Batch(factor, product.cols, 1), 0,
               Batch(result, product.rows, 1), {how, true});
    EXPECT_EQ(widened(y, product.rows, 1), once_rounded);
  }
}

TEST(Gemv, AccumulatesHalvesInSinglePrecisionAndRoundsOnce) {
  const auto check = [] {
    expect_widened<Float16>();
    expect_widened<BFloat16>();
  };
  is_quick() ? on_every_target(check) : check();
}

template <Half H>
void expect_nearest(std::uint16_t infinity) {
  const auto value = [](int bits) { return static_cast<float>(std::bit_cast<H>(static_cast<std::uint16_t>(bits))); };
  for (int bits = 0; bits + 1 < infinity; ++bits) {
    const float tie = value(bits) + ((value(bits + 1) - value(bits)) / 2);
    const std::array<int, 4> found{H(-value(bits)).bits, H(std::nextafter(tie, 0.0F)).bits, H(tie).bits,
                                   H(std::nextafter(tie, INFINITY)).bits};
    ASSERT_EQ(found, (std::array{bits + 0x8000, bits, bits + (bits % 2), bits + 1}));
  }
  EXPECT_EQ(value(infinity), INFINITY);
  EXPECT_EQ(H(std::numeric_limits<float>::max()).bits, infinity);
  EXPECT_TRUE(std::isnan(static_cast<float>(H(NAN))));
}

TEST(Halves, RoundToTheNearestAndATieToEven) {
  expect_nearest<Float16>(0x7c00);
  expect_nearest<BFloat16>(0x7f80);
  EXPECT_EQ(Float16(-1.5F).bits, 0xbe00);
  EXPECT_EQ(Float16(0x1p-24F).bits, 1);
  EXPECT_EQ(BFloat16(-1.5F).bits, 0xbfc0);
}

TEST(Gemv, MayOverwriteItsVector) {
  const Dense a = integers(Type::f64, 20, 20);
  auto matrix = matrix_of<double>(a);
  gemv(1, matrix, matrix.block(0, 3, 20, 1), 0, matrix.block(0, 3, 20, 1));
  EXPECT_EQ(dense_of(matrix).block(0, 3, 20, 1), a * a.block(0, 3, 20, 1));
}

TEST(Gemv, RefusesWhatItCannotDoAndLeavesTheResultAlone) {
  Dense a = eye(9, 4);
  const auto zeros = matrix_of<float>({4, 1});
  auto y = matrix_of<float>(eye(9, 1));
  const auto refusal = [&](const GemvOptions& options) {
    return thrown<InvalidArgument>([&] { gemv(1, matrix_of<float>(a), zeros, 0, y, options); });
  };
  EXPECT_THAT(refusal({.op = Op::transpose}), HasSubstr("x is 4 x 1, but must be a vector of 9"));
  EXPECT_THAT(refusal({.launch = {.warps = 5}}), HasSubstr("4, 8 or 16"));
  EXPECT_THAT(refusal({.launch = {.blocks = -1}}), HasSubstr("-1 blocks"));
  if (ctx().gpus() > 0) {
    EXPECT_THAT(refusal({.launch = {.blocks = Index{1} << 31}}), HasSubstr("takes at most"));
  }
  a(8, 2) = INFINITY;
  EXPECT_THAT(refusal({}), HasSubstr("infinity at row 8, column 2"));
  const auto large = matrix_of<float>(0x1p100 * eye(9, 9));
  EXPECT_THROW(gemv(0x1p100F, large, y, 0, y), NumericalError);
  EXPECT_EQ(dense_of(y), eye(9, 1));
}

TEST(Gemv, GivesEachMatrixOfABatchItsStatus) {
  const Dense x = 0x1p100 * eye(2, 1);
  const auto y = batch_of<float>({x, x, x});
  const auto a = batch_of<float>({Wide(NAN) * eye(2, 2), 0x1p100 * eye(2, 2), Wide{2} * eye(2, 2)});
  EXPECT_THAT(gemv(1, a, y, 1, y).statuses(), ElementsAre(Status::not_finite, Status::overflow, Status::ok));
  EXPECT_EQ(denses_of(y)[2], Wide{3} * x);
}

}  // namespace
}  // namespace tegula::test
