#include "tests/support/layouts.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

using Narrow = std::complex<float>;
constexpr Type narrow_type = Type::c64;
constexpr Index real_order = 128;

Matrix<Narrow> in_three_tiles(const Dense& a) { return matrix_of<Narrow>(a, small_tiles(48)); }

TEST(RealArithmetic, ServesEveryFactorizationWhichThenTakesComplexColumns) {
  const Dense a = definite(Type::f32, real_order);
  const Dense b = noise(narrow_type, real_order, 2);
  const auto sides = in_three_tiles(b);
  const auto expect_real = [&](const auto& f) {
    EXPECT_TRUE(f.report().real_arithmetic);
    expect_solution(narrow_type, a, b, dense_of(f.solve(sides)));
  };
  auto upper = in_three_tiles(triangle_of(a, Uplo::upper, {0, 7}));
  expect_real(cholesky(overwrite(upper), {Uplo::upper}));
  EXPECT_EQ(triangle_of(dense_of(upper), Uplo::upper, {0, 7}), dense_of(upper));
  expect_real(lu(in_three_tiles(a)));
  expect_real(ldl(in_three_tiles(a)));
  for (const QrMethod method : {QrMethod::householder, QrMethod::pivoted}) {
    const auto f = qr(in_three_tiles(a), {method});
    EXPECT_TRUE(f.report().real_arithmetic);
    expect_qr(a, f);
  }
  const auto f = pivoted_cholesky(in_three_tiles(a));
  EXPECT_TRUE(f.report().real_arithmetic);
  const Dense l = op(Op::adjoint, dense_of(f.factor()));
  const Dense permuted = with_columns(op(Op::adjoint, with_columns(a, f.permutation())), f.permutation());
  EXPECT_LT(ratio(narrow_type, permuted - op(Op::adjoint, l) * l, norm1(a), real_order), threshold);
}

TEST(RealArithmetic, SolvesForRealOrComplexColumns) {
  const Dense a = noise(Type::f32, real_order + 20, real_order);
  for (const Type type : {Type::f32, narrow_type}) {
    const Dense b = noise(type, a.rows, 3, 2);
    const auto s = solve(in_three_tiles(a), in_three_tiles(b));
    EXPECT_TRUE(s.report().real_arithmetic);
    expect_solution(narrow_type, a, b, dense_of(s.x()));
  }
}

TEST(RealArithmetic, ServesEighAndTheSvd) {
  if (ctx().gpus() > 1) GTEST_SKIP();
  const Dense a = second_difference(real_order);
  auto x = in_three_tiles(triangle_of(a, Uplo::upper, {0, 7}));
  const auto e = eigh_into(x.view(), overwrite(x), in_three_tiles(eye(real_order, real_order)),
                           {.uplo = Uplo::upper, .subset = IndexRange{0, 5}});
  EXPECT_TRUE(e.report().real_arithmetic);
  expect_eigenpairs(narrow_type, a, values_of(e), dense_of(x.block(0, 0, real_order, 5)));

  const Dense wide = noise(Type::f32, real_order, real_order + 9);
  const auto expect_real = [&](const View<Narrow>& v) {
    const auto d = svd(v, {.tile = 48});
    EXPECT_TRUE(d.report().real_arithmetic);
    expect_triplets(narrow_type, wide, values_of(d), dense_of(d.u()), dense_of(d.vh()));
  };
  is_quick() ? in_each_layout<Narrow>(wide, expect_real) : expect_real(in_three_tiles(wide).view());
}

TEST(RealArithmetic, IsNotUsedIfOneEntryHasAnImaginaryPart) {
  Dense a = regular(Type::f32, real_order);
  a(100, 70) += Wide(0, 0x1p-140);
  EXPECT_FALSE(lu(in_three_tiles(a)).report().real_arithmetic);
  a(100, 70) = {0, NAN};
  EXPECT_THAT(thrown<InvalidArgument>([&] { svd(in_three_tiles(a)); }),
              testing::HasSubstr("a NaN at row 100, column 70"));
}

}  // namespace
}  // namespace tegula::test
