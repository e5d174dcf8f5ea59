#include "tests/support/layouts.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

TEGULA_TYPED_SUITE(Level3Test);

Dense adjoint_of(const Dense& a) { return op(Op::adjoint, a); }

/// With NaN where no routine may look.
Dense outside_poisoned(const Dense& a, Uplo uplo) { return triangle_of(a, uplo, NAN); }

TYPED_TEST(Level3Test, UpdatesOneTriangleAndLeavesTheOther) {
  using T = TypeParam;
  const Dense a = integers(type_of<T>, 19, 12);
  const Dense b = integers(type_of<T>, 19, 12, 2);
  const Dense c = integers(type_of<T>, 19, 19, 3);
  const Wide alpha = is_complex<T> ? Wide(1, 2) : 3;
  const Dense added = (alpha * a * adjoint_of(b)) - (-std::conj(alpha) * b * adjoint_of(a));
  Dense expected = (Wide{6} * c) - (Wide{-4} * a * adjoint_of(a)) - (Wide{-1} * added);
  for (Index i = 0; i < 19; ++i) expected(i, i) = expected(i, i).real();
  for (const auto& [uplo, how] : {std::pair(Uplo::lower, Op::none), {Uplo::upper, Op::adjoint}}) {
    in_each_layout<T>(triangle_of(c, uplo, 77), [&](const View<T>& v) {
      rank_k_update(2, matrix_of<T>(op(how, a)), 3, uplo, v, how);
      rank_2k_update(narrow<T>(alpha), matrix_of<T>(op(how, a)), matrix_of<T>(op(how, b), small_tiles(5)), 2, uplo, v,
                     how);
      EXPECT_EQ(dense_of(v), triangle_of(expected, uplo, 77));
    });
  }
  auto unread = matrix_of<T>({19, 19, [](Index, Index) { return NAN; }});
  rank_k_update(1, matrix_of<T>(a), 0, Uplo::upper, unread);
  EXPECT_EQ(triangle_of(dense_of(unread), Uplo::upper, 0), triangle_of(a * adjoint_of(a), Uplo::upper, 0));
}

TYPED_TEST(Level3Test, MultipliesByOneTriangle) {
  using T = TypeParam;
  const Dense a = integers(type_of<T>, 17, 17);
  const Dense hermitian = a - (Wide{-1} * adjoint_of(a));
  const Dense b = integers(type_of<T>, 17, 17, 2);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const Side side : {Side::left, Side::right}) {
      const auto product = [&](const Dense& x) { return side == Side::left ? x * b : b * x; };
      auto c = matrix_of<T>(b);
      multiply_hermitian(2, uplo, matrix_of<T>(outside_poisoned(hermitian, uplo), small_tiles({6, 4})), c, -1, c,
                         {side});
      EXPECT_EQ(dense_of(c), (Wide{2} * product(hermitian)) - b);
      for (const Op how : {Op::none, Op::transpose, Op::adjoint}) {
        EXPECT_EQ(
            dense_of(multiply_triangular(uplo, matrix_of<T>(outside_poisoned(a, uplo)), matrix_of<T>(b), {side, how})),
            product(op(how, triangle_of(a, uplo, 0))));
      }
    }
  }
}

TYPED_TEST(Level3Test, InvertsATriangle) {
  using T = TypeParam;
  const Dense a = definite(type_of<T>, 21);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const TileSize tile : {TileSize{6}, TileSize{13, 4}}) {
      auto x = matrix_of<T>(outside_poisoned(a, uplo), small_tiles(tile));
      invert_triangular_into(x, uplo, x);
      const Dense inverse = dense_of(x);
      EXPECT_EQ(inverse, triangle_of(inverse, uplo, 0));
      EXPECT_LT(ratio(type_of<T>, (triangle_of(a, uplo, 0) * inverse) - eye(21, 21), norm1(a) * norm1(inverse), 21),
                threshold);
    }
  }
  EXPECT_THAT(thrown<Singular>([] { invert_triangular(Uplo::lower, Matrix<T>(ctx(), 3, 3)); }),
              HasSubstr("diagonal at 0"));
}

/// Each equation must hold to the rounding of its own terms, whatever the units.
void expect_substitution(Type type, const Dense& t, const Dense& b, const Dense& x) {
  const Dense residual = b - (t * x);
  for (Index j = 0; j < b.cols; ++j) {
    for (Index i = 0; i < b.rows; ++i) {
      double terms = 0;
      for (Index k = 0; k < t.cols; ++k) terms += std::abs(t(i, k) * x(k, j));
      ASSERT_LE(std::abs(residual(i, j)), threshold * epsilon(type) * terms) << i << ", " << j;
    }
  }
}

TYPED_TEST(Level3Test, SolvesWithOneTriangleOfAScaledFactorization) {
  using T = TypeParam;
  constexpr Type type = type_of<T>;
  const auto sizes = [](Index i) { return std::ldexp(1.0, static_cast<int>(i * 7 % 23) - 11); };
  const Dense b = noise(type, 22, 3);
  const auto general = matrix_of<T>(scaled(regular(type, 22), sizes, [&](Index j) { return sizes(j + 5); }));
  const auto hermitian = matrix_of<T>(scaled(definite(type, 22), sizes, sizes));
  const Lu<T> f = lu(general);
  const Qr<T> g = qr(general);
  for (const Op how : {Op::none, Op::transpose, Op::adjoint}) {
    expect_substitution(type, op(how, dense_of(f.l())), b, dense_of(f.solve_l(matrix_of<T>(b), how)));
    expect_substitution(type, op(how, dense_of(f.u())), b, dense_of(f.solve_u(matrix_of<T>(b), how)));
    expect_substitution(type, op(how, dense_of(g.r())), b, dense_of(g.solve_r(matrix_of<T>(b), how)));
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      const Cholesky<T> h = cholesky(hermitian, {uplo});
      auto x = matrix_of<T>(b);
      h.solve_l(x, x, how);
      expect_substitution(type, op(how, dense_of(h.factor())), b, dense_of(x));
    }
  }
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)lu(general.block(0, 0, 22, 9)).solve_l(general); }),
              HasSubstr("must be square"));
  EXPECT_THAT(thrown<Singular>([&] { (void)qr(Matrix<T>(ctx(), 22, 22)).solve_r(general); }),
              HasSubstr("diagonal at 0"));
}

TYPED_TEST(Level3Test, SolvesWithOneTriangleWhoseScalingSpansTheRange) {
  using T = TypeParam;
  constexpr Type type = type_of<T>;
  const auto sizes = [](Index i) {
    return std::ldexp(1.0, (i == 0 ? 5 : -5) * std::numeric_limits<Real<T>>::max_exponent / 8);
  };
  const Dense ones(2, 1, [](Index, Index) { return 1; });
  const Dense diagonal = scaled(Dense(2, 2, [](Index i, Index j) { return i == j ? 1 : 0; }), sizes);
  const Lu<T> f = lu(matrix_of<T>(scaled(second_difference(2), sizes)));
  for (const Op how : {Op::none, Op::adjoint}) {
    EXPECT_EQ(dense_of(f.solve_l(matrix_of<T>(ones), how)), ones);
    expect_substitution(type, diagonal, diagonal,
                        dense_of(lu(matrix_of<T>(diagonal)).solve_u(matrix_of<T>(diagonal), how)));
    const Qr<T> g = qr(matrix_of<T>(diagonal));
    expect_substitution(type, dense_of(g.r()), ones, dense_of(g.solve_r(matrix_of<T>(ones), how)));
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      const auto root = [&](Index i) { return std::sqrt(sizes(i)); };
      const Cholesky<T> h = cholesky(matrix_of<T>(scaled(second_difference(2), root, root)), {uplo});
      expect_substitution(type, op(how, dense_of(h.factor())), ones, dense_of(h.solve_l(matrix_of<T>(ones), how)));
    }
  }
}

TYPED_TEST(Level3Test, ReducesToStandardForm) {
  using T = TypeParam;
  constexpr Type type = type_of<T>;
  const auto sizes = [](Index i) { return std::ldexp(1.0, static_cast<int>(i * 7 % 23) - 11); };
  const Dense a = noise(type, 22, 22) - (Wide{-1} * adjoint_of(noise(type, 22, 22)));
  const Dense exact = dense_of(matrix_of<T>(a));
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const Cholesky<T> f = cholesky(matrix_of<T>(scaled(definite(type, 22), sizes, sizes)), {uplo});
    const Dense c = dense_of(f.standard_form(matrix_of<T>(outside_poisoned(scaled(exact, sizes, sizes), uplo)), uplo));
    const Dense l = scaled(dense_of(f.factor()), [&](Index i) { return 1 / sizes(i); });
    EXPECT_EQ(c, adjoint_of(c));
    EXPECT_LT(ratio(type, (l * c * adjoint_of(l)) - exact, norm1(exact), 22), threshold);
  }
}

}  // namespace
}  // namespace tegula::test
