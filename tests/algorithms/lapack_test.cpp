// The routines that work in the caller's arrays, on blocks that are smaller than their tiles.
#include <cmath>

#include "tests/support/layouts.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

constexpr lapack::Options eights{.tile = 8};

/// A matrix within the local arrays of a larger one. Each `turn` has other blocks, offsets and sources.
template <Scalar T>
class Blocked {
 public:
  Blocked(const Dense& a, Grid grid, int turn)
      : corner_(turn % 3, turn % 5),
        shape_(a.rows, a.cols),
        frame_(noise(type_of<T>, a.rows + 4, a.cols + 6, 9)),
        local_(frame_.entries.size()),
        whole_(block_cyclic_view(ctx(), local_.data(), frame_.rows, frame_.cols, frame_.rows,
                                 {{2 + (turn % 2), 2 + (turn / 2 % 3)}, grid, turn % grid.rows, turn / 3 % grid.cols},
                                 {.first_block = {turn % 4 == 3 ? 11 : 0, turn % 7 == 2 ? 1 : 0}})) {
    copy(matrix_of<T>(framed(a)), whole_);
  }

  [[nodiscard]] View<T> view() const {
    return whole_.block(corner_.first, corner_.second, shape_.first, shape_.second);
  }

  /// Expects the rest to be as it was.
  [[nodiscard]] Dense get() const {
    const Dense all = dense_of(whole_);
    Dense a = all.block(corner_.first, corner_.second, shape_.first, shape_.second);
    EXPECT_EQ(all, framed(a));
    return a;
  }

 private:
  [[nodiscard]] Dense framed(const Dense& a) const {
    Dense all = frame_;
    for (Index j = 0; j < a.cols; ++j) {
      for (Index i = 0; i < a.rows; ++i) all(corner_.first + i, corner_.second + j) = a(i, j);
    }
    return all;
  }

  std::pair<Index, Index> corner_;
  std::pair<Index, Index> shape_;
  Dense frame_;
  std::vector<T> local_;
  View<T> whole_;
};

/// Calls `check(grid, turn)` for each turn, going round the grids.
void in_turns(int count, const std::function<void(Grid, int)>& check) {
  for (int turn = 0; turn < count; ++turn) {
    SCOPED_TRACE(turn);
    check(grids()[static_cast<std::size_t>(turn + (turn / 6)) % grids().size()], turn);
  }
}

Op op_of(int turn) { return std::array{Op::none, Op::transpose, Op::adjoint}.at(static_cast<std::size_t>(turn % 3)); }
Uplo uplo_of(int turn) { return turn % 2 == 0 ? Uplo::lower : Uplo::upper; }
Side side_of(int turn) { return turn % 2 == 0 ? Side::left : Side::right; }
Dense sum(const Dense& a, const Dense& b) { return a - (-1.0 * b); }

TEGULA_TYPED_SUITE(LapackTest);

TYPED_TEST(LapackTest, MultipliesExactlyWithEveryOp) {
  using T = TypeParam;
  const Dense a = integers(type_of<T>, 37, 29);
  const Dense b = integers(type_of<T>, 29, 42, 2);
  const Dense c = integers(type_of<T>, 37, 42, 3);
  in_turns(9, [&](Grid grid, int turn) {
    const Op op_a = op_of(turn);
    const Op op_b = op_of(turn / 3);
    const Blocked<T> x(op(op_a, a), grid, turn);
    const Blocked<T> y(op(op_b, b), grid, 2 * turn);
    const Blocked<T> z(turn % 2 == 0 ? c : Wide(NAN) * c, grid, 5 * turn);
    lapack::gemm(op_a, op_b, 2, x.view(), y.view(), turn % 2 == 0 ? -3 : 0, z.view(), eights);
    EXPECT_EQ(z.get(), 2.0 * a * b - (turn % 2 == 0 ? 3.0 : 0.0) * c);
    EXPECT_EQ(x.get(), op(op_a, a));
  });
}

TYPED_TEST(LapackTest, ReadsAndWritesOneTriangleOfASymmetricOrHermitianMatrix) {
  using T = TypeParam;
  const Dense square = integers(type_of<T>, 35, 35);
  const Dense a = integers(type_of<T>, 35, 19, 2);
  const Dense b = integers(type_of<T>, 35, 19, 3);
  in_turns(8, [&](Grid grid, int turn) {
    const Symmetry symmetry = turn < 4 ? Symmetry::hermitian : Symmetry::symmetric;
    const Op mirror = turn < 4 ? Op::adjoint : Op::transpose;
    const Uplo uplo = uplo_of(turn);
    const Op how = turn % 4 < 2 ? Op::none : mirror;
    const Dense h = sum(square, op(mirror, square));
    Dense stored = triangle_of(h, uplo, NAN);
    if (turn < 4) stored(20, 20).imag(7);
    const Blocked<T> x(op(how, a), grid, turn + 1);
    const Blocked<T> y(op(how, b), grid, 3 * turn);
    const Blocked<T> c(triangle_of(h, uplo, 9), grid, turn);
    lapack::herk(symmetry, uplo, how, 2, x.view(), -1, c.view(), eights);
    lapack::her2k(symmetry, uplo, how, 1, x.view(), y.view(), 1, c.view(), eights);
    EXPECT_EQ(c.get(), triangle_of(sum(a * op(mirror, sum(2.0 * a, b)), b * op(mirror, a)) - h, uplo, 9));
    lapack::hemm(symmetry, side_of(turn / 2), uplo, 1, Blocked<T>(stored, grid, turn + 2).view(), x.view(), 1, y.view(),
                 eights);
    EXPECT_EQ(y.get(), op(how, sum(h * a, b)));
  });
}

TYPED_TEST(LapackTest, MultipliesAndSolvesWithATriangleInEveryWay) {
  using T = TypeParam;
  constexpr Index n = 34;
  const Dense a = definite(type_of<T>, n);
  in_turns(12, [&](Grid grid, int turn) {
    const Side side = side_of(turn / 6);
    const Diagonal diagonal = turn % 5 == 0 ? Diagonal::unit : Diagonal::stored;
    Dense t = triangle_of(rounded(type_of<T>, (1 / norm1(a)) * a), uplo_of(turn), 0);
    Dense stored = triangle_of(t, uplo_of(turn), NAN);
    for (Index k = 0; k < n && diagonal == Diagonal::unit; ++k) stored(k, k) = std::exchange(t(k, k), 1) * double{NAN};
    const Dense b = side == Side::left ? noise(type_of<T>, n, 21) : noise(type_of<T>, 21, n);
    const auto times = [&](const Dense& x) {
      return side == Side::left ? op(op_of(turn), t) * x : x * op(op_of(turn), t);
    };
    const Blocked<T> triangle(stored, grid, turn);
    const Blocked<T> product(b, grid, 2 * turn);
    lapack::trmm(side, uplo_of(turn), op_of(turn), diagonal, 2, triangle.view(), product.view(), eights);
    EXPECT_LT(ratio(type_of<T>, product.get() - 2.0 * times(b), norm1(t) * norm1(b), n), threshold);
    const Blocked<T> solution(b, grid, turn + 1);
    lapack::trsm(side, uplo_of(turn), op_of(turn), diagonal, 2, triangle.view(), solution.view(), eights);
    const Dense x = solution.get();
    EXPECT_LT(ratio(type_of<T>, times(x) - 2.0 * b, norm1(t) * norm1(x), n), threshold);
  });
}

TYPED_TEST(LapackTest, FactorsInvertsAndReducesWithOneTriangle) {
  using T = TypeParam;
  constexpr Index n = 43;
  const Type type = type_of<T>;
  const Dense b = definite(type, n);
  const Dense a = rounded(type, b * b);
  in_turns(6, [&](Grid grid, int turn) {
    const Uplo uplo = uplo_of(turn);
    const auto lower = [&](const Blocked<T>& x) {
      const Dense both = x.get();
      EXPECT_EQ(both, triangle_of(both, uplo, 9));
      return op(uplo == Uplo::lower ? Op::none : Op::adjoint, triangle_of(both, uplo, 0));
    };
    const auto expect_lower = [&](const Dense& x, const Dense& expected) {
      EXPECT_LT(ratio(type, x - triangle_of(expected, Uplo::lower, 0), norm1(expected), n), threshold);
    };
    const Blocked<T> factor(triangle_of(b, uplo, 9), grid, turn);
    lapack::potrf(uplo, factor.view(), eights);
    const Dense l = lower(factor);
    EXPECT_LT(ratio(type, l * op(Op::adjoint, l) - b, norm1(b), n), threshold);
    const Blocked<T> standard(triangle_of(a, uplo, 9), grid, turn + 1);
    lapack::hegst(1 + (turn % 3), uplo, standard.view(), factor.view(), eights);
    expect_lower(lower(standard), op(Op::adjoint, l) * (turn % 3 == 0 ? l : a * l));
    const Blocked<T> inverse(factor.get(), grid, turn + 2);
    lapack::trtri(uplo, Diagonal::stored, inverse.view(), eights);
    const Dense x = lower(inverse);
    expect_lower(x * l, eye(n, n));
    lapack::potri(uplo, factor.view(), eights);
    expect_lower(lower(factor), op(Op::adjoint, x) * x);
  });
}

TYPED_TEST(LapackTest, HasThePivotsOfLapackOnEveryGridInAnyUnits) {
  using T = TypeParam;
  const Type type = type_of<T>;
  in_turns(6, [&](Grid grid, int turn) {
    const Dense a = scaled(noise(type, 41, 32 + (turn % 3 * 9)), {}, turn == 0 ? units(type) : nullptr);
    const auto expected = lu(matrix_of<T>(a, {64, {1, 1}}), {.equilibrate = false});
    const Blocked<T> factors(a, grid, turn);
    EXPECT_EQ(lapack::getrf(factors.view(), eights), expected.pivots());
    const Dense packed = dense_of(expected.packed());
    for (Index j = 0; j < (turn == 0 ? 1 : a.cols); j += 5) {
      const Dense column = packed.block(0, j, a.rows, 1);
      EXPECT_LT(ratio(type, (factors.get() - packed).block(0, j, a.rows, 1), norm1(column), 400), threshold);
    }
    if (a.rows != a.cols) return;
    lapack::getri(factors.view(), expected.pivots(), eights);
    expect_solution(type, op(Op::transpose, a), eye(41, 41), op(Op::transpose, factors.get()));
  });
}

TYPED_TEST(LapackTest, LeavesReflectorsThatLapackAndUngqrTakeUp) {
  using T = TypeParam;
  in_turns(4, [&](Grid grid, int turn) {
    const Dense a = (turn == 1 ? huge(type_of<T>) / 64 : 1) * noise(type_of<T>, 47, 33);
    const Blocked<T> packed(a, grid, turn);
    const std::vector<T> tau = lapack::geqrf(packed.view(), eights);
    const Dense r = triangle_of(packed.get().block(0, 0, 33, 33), Uplo::upper, 0);
    expect_qr(type_of<T>, a, lapack_q(packed.get(), {tau.begin(), tau.end()}), r);
    lapack::ungqr(packed.view(), tau, eights);
    expect_qr(type_of<T>, a, packed.get(), r);
  });
}

TEST(Lapack, TakesEveryLayoutAndOperandsThatOverlap) {
  const Dense a = definite(Type::c128, 19);
  in_each_layout<Wide>(a, [&](const View<Wide>& v) {
    lapack::gemm(Op::none, Op::adjoint, 1, v, v, 0, v, eights);
    lapack::potrf(Uplo::upper, v, eights);
    const Dense u = triangle_of(dense_of(v), Uplo::upper, 0);
    EXPECT_LT(ratio(Type::c128, op(Op::adjoint, u) * u - a * a, norm1(a * a), 19), threshold);
    const Dense before = dense_of(v);
    lapack::trtri(Uplo::upper, Diagonal::stored, v);
    EXPECT_LT(ratio(Type::c128, triangle_of(dense_of(v), Uplo::upper, 0) * u - eye(19, 19), 1, 19), threshold);
    EXPECT_EQ(dense_of(v).block(10, 0, 9, 10), before.block(10, 0, 9, 10));
  });
}

TEST(Lapack, RefusesANanByItsPlaceAndChangesNothing) {
  Dense a = definite(Type::f64, 40);
  a(31, 22) = INFINITY;
  const Blocked<double> bad(a, small_tiles().grid, 1);
  const Blocked<double> good(eye(40, 40), small_tiles().grid, 2);
  for (const auto& call : std::vector<std::function<void()>>{
           [&] { lapack::potrf(Uplo::lower, bad.view(), eights); }, [&] { lapack::getrf(bad.view(), eights); },
           [&] { lapack::potri(Uplo::lower, bad.view(), eights); },
           [&] { lapack::gemm(Op::none, Op::none, 1, bad.view(), good.view(), 1, good.view(), eights); },
           [&] {
             lapack::trsm(Side::right, Uplo::lower, Op::none, Diagonal::unit, 1, bad.view(), good.view(), eights);
           }}) {
    EXPECT_THAT(thrown<InvalidArgument>(call), testing::HasSubstr("A has an infinity at row 31, column 22"));
    EXPECT_EQ(bad.get(), a);
    EXPECT_EQ(good.get(), eye(40, 40));
  }
  lapack::gemm(Op::none, Op::none, 1, bad.view(), bad.view(), 0, good.view(), {.check_finite = false});
  EXPECT_FALSE(std::isfinite(dense_of(good.view())(31, 0).real()));
}

TEST(Lapack, NamesAPivotThatFailsAndLeavesTheBlocksInOrder) {
  Dense a = second_difference(40);
  a(25, 25) = 0;
  const Blocked<double> blocked(a, small_tiles().grid, 4);
  EXPECT_THAT(thrown<Singular>([&] { lapack::trtri(Uplo::lower, Diagonal::stored, blocked.view()); }),
              testing::HasSubstr("at 25"));
  EXPECT_THAT(thrown<NotPositiveDefinite>([&] { lapack::potrf(Uplo::lower, blocked.view(), eights); }),
              testing::HasSubstr("pivot 25"));
  const Dense after = dense_of(blocked.view());
  EXPECT_EQ(triangle_of(after.block(0, 1, 39, 39), Uplo::upper, 0), triangle_of(a.block(0, 1, 39, 39), Uplo::upper, 0));
  EXPECT_DOUBLE_EQ(after(9, 9).real(), std::sqrt(1.1));
}

// The calling thread starts on it, and hands over to the workers at the first message.
TEST(Lapack, SolvesWithASmallTriangleInLargeBlocks) {
  const Distribution blocks{64, {ctx().ranks(), 1}};
  const Dense t = triangle_of(definite(Type::f64, 50), Uplo::upper, 0);
  std::vector<double> local(Index{2} * 64 * 50);
  const View<double> a = block_cyclic_view(ctx(), local.data(), 50, 50, 64, blocks);
  std::vector<double> other(Index{128} * 20);
  const View<double> x =
      block_cyclic_view(ctx(), other.data(), 80, 20, 128, {64, blocks.grid, ctx().ranks() - 1}).block(30, 0, 50, 20);
  copy(matrix_of<double>(t), a);
  copy(matrix_of<double>(eye(50, 20)), x);
  lapack::trsm(Side::left, Uplo::upper, Op::none, Diagonal::stored, 1, a, x, {.tile = 16, .check_finite = false});
  expect_solution(Type::f64, t, eye(50, 20), dense_of(x));
}

TEST(Lapack, TakesEmptyMatrices) {
  const Blocked<double> none(Dense(0, 0), small_tiles().grid, 0);
  const Blocked<double> flat(Dense(0, 5), small_tiles().grid, 1);
  const Blocked<double> c(eye(5, 5), small_tiles().grid, 2);
  lapack::potrf(Uplo::lower, none.view());
  lapack::potri(Uplo::lower, none.view());
  lapack::getri(none.view(), {});
  lapack::hegst(1, Uplo::lower, none.view(), none.view());
  EXPECT_TRUE(lapack::getrf(flat.view()).empty());
  lapack::trsm(Side::left, Uplo::lower, Op::none, Diagonal::unit, 1, none.view(), flat.view());
  lapack::gemm(Op::transpose, Op::none, 1, flat.view(), flat.view(), 3, c.view());
  EXPECT_EQ(c.get(), 3.0 * eye(5, 5));
  lapack::ungqr(c.view(), {});
  EXPECT_EQ(c.get(), eye(5, 5));
}

}  // namespace
}  // namespace tegula::test
