#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

/// Seeded, so that all ranks draw the same cases.
void check(const std::function<void()>& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 2026;
  parameters.maxSuccess = ctx().ranks() > 1 || ctx().gpus() > 0 ? 8 : 60;
  parameters.disableShrinking = true;  // Ranks that fail differently would shrink differently.
  rc::detail::TestListenerAdapter quiet;
  const auto result = rc::detail::checkProperty(rc::detail::toProperty(property), {}, parameters, quiet);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

int draw(int least, int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1)); }

Distribution draw_distribution() {
  const int rows = draw(1, ctx().ranks());
  const int cols = draw(1, ctx().ranks() / rows);
  Distribution d{{draw(3, 13), draw(3, 13)}, {rows, cols}, draw(0, rows - 1), draw(0, cols - 1)};
  for (int k = 0, first = draw(0, 5); k < rows * cols; ++k) d.ranks.push_back((first + k) % ctx().ranks());
  return d;
}

/// A block at some offset in a matrix of some distribution.
template <Scalar T>
struct Embedded {
  Index row = draw(0, 9);
  Index col = draw(0, 9);
  Dense whole;
  Matrix<T> matrix;
  Dense dense;
  View<T> view;

  Embedded(Index m, Index n)
      : whole(noise(type_of<T>, m + row + 2, n + col + 2, static_cast<unsigned>(draw(0, 1000)))),
        matrix(matrix_of<T>(whole, draw_distribution())),
        dense(whole.block(row, col, m, n)),
        view(matrix.block(row, col, m, n)) {}

  explicit Embedded(const Dense& entries) : Embedded(entries.rows, entries.cols) {
    dense = entries;
    copy(matrix_of<T>(entries), view);
  }

  void expect_margin_untouched() const {
    const Dense now = dense_of(matrix);
    const auto inside = [&](Index i, Index j) {
      return i >= row && i < row + dense.rows && j >= col && j < col + dense.cols;
    };
    EXPECT_EQ(whole,
              Dense(now.rows, now.cols, [&](Index i, Index j) { return inside(i, j) ? whole(i, j) : now(i, j); }));
  }
};

Dense draw_from(const std::vector<Named>& families) {
  return families[static_cast<std::size_t>(draw(0, static_cast<int>(families.size()) - 1))].matrix;
}

TEGULA_TYPED_SUITE(Property);

TYPED_TEST(Property, QrInPlaceIsSoundForAnyShapeTileOffsetAndGrid) {
  check([] {
    const Embedded<TypeParam> a(draw(0, 40), draw(0, 24));
    const auto method = static_cast<QrMethod>(draw(0, 4));
    const auto f = qr(overwrite(a.view), {.method = method, .tile = a.matrix.distribution().tile});
    expect_qr(a.dense, f, draw(0, 1) == 0 ? Vectors::thin : Vectors::full);
    a.expect_margin_untouched();
    const Embedded<TypeParam> c(a.dense.rows, draw(0, 9));
    f.apply_q(Side::left, Op::adjoint, c.view);
    const Dense q = dense_of(f.q(Vectors::full));
    EXPECT_LT(ratio(type_of<TypeParam>, q * dense_of(c.view) - c.dense, norm1(c.dense), q.rows), threshold);
  });
}

TYPED_TEST(Property, EliminationInPlaceIsSoundForAnyTileOffsetAndGrid) {
  using T = TypeParam;
  check([] {
    const Index n = draw(0, 30);
    Embedded<T> a(n, n);
    const Embedded<T> b(n, draw(0, 5));
    const auto how = static_cast<Op>(draw(0, 2));
    if (draw(0, 1) == 0) {
      expect_solution(type_of<T>, op(how, a.dense), b.dense, dense_of(lu(overwrite(a.view)).solve(b.view, how)));
    } else {
      a.dense = definite(type_of<T>, n);
      copy(matrix_of<T>(a.dense), a.view);
      const auto f = cholesky(overwrite(a.view), {.uplo = static_cast<Uplo>(draw(0, 1))});
      expect_solution(type_of<T>, op(how, a.dense), b.dense, dense_of(f.solve(b.view, how)));
    }
    a.expect_margin_untouched();
  });
}

TYPED_TEST(Property, SolveTakesOperandsOfDifferentDistributions) {
  check([] {
    const Embedded<TypeParam> a(draw(0, 30), draw(0, 30));
    const Embedded<TypeParam> b(a.dense.rows, draw(0, 9));
    const Embedded<TypeParam> x(a.dense.cols, b.dense.cols);
    constexpr std::array methods{SolveMethod::automatic, SolveMethod::qr, SolveMethod::pivoted};
    solve_into(x.view, overwrite(a.view), b.view, {.method = methods.at(static_cast<std::size_t>(draw(0, 2)))});
    expect_solution(type_of<TypeParam>, a.dense, b.dense, dense_of(x.view));
    x.expect_margin_untouched();
  });
}

TYPED_TEST(Property, EighFindsAnyRangeOfAnySpectrumForAnyTileOffsetAndGrid) {
  using T = TypeParam;
  check([] {
    const int n = draw(2, 45);
    const Dense a = draw_from(hermitian_families(type_of<T>, n));
    const auto uplo = static_cast<Uplo>(draw(0, 1));
    const int first = draw(0, 1) * draw(0, n);
    const int end = draw(0, 1) == 0 ? n : draw(first, n);
    const Embedded<T> stored(triangle_of(a, uplo, NAN));
    const Embedded<T> x(n, end - first);
    const auto e =
        eigh_into(x.view, overwrite(stored.view),
                  {.uplo = uplo, .subset = IndexRange{first, end}, .method = static_cast<EighMethod>(draw(0, 2))});
    const Values all = lapack_eigenvalues(a);
    expect_values(type_of<T>, values_of(e), {all.begin() + first, all.begin() + end}, n, norm1(a));
    expect_eigenpairs(type_of<T>, a, values_of(e), dense_of(x.view));
    stored.expect_margin_untouched();
    x.expect_margin_untouched();
  });
}

// With A = G M G^H and B = G G^H, the values are those of M.
TYPED_TEST(Property, GeneralizedEighIsInvariantUnderCongruence) {
  using T = TypeParam;
  check([] {
    const Index n = draw(1, 36);
    const Dense half = noise(type_of<T>, n, n, static_cast<unsigned>(draw(0, 1000)));
    const Dense m = half - Wide{-1} * op(Op::adjoint, half);
    const Dense g = regular(type_of<T>, n);
    const Embedded<T> a(rounded(type_of<T>, g * m * op(Op::adjoint, g)));
    const Embedded<T> b(rounded(type_of<T>, g * op(Op::adjoint, g)));
    const auto uplo = static_cast<Uplo>(draw(0, 1));
    const auto e = draw(0, 1) == 0 ? eigh(a.view, b.view, {.uplo = uplo})
                                   : eigh(a.view, cholesky(b.view, {.uplo = uplo}), {.uplo = uplo});
    expect_values(type_of<T>, values_of(e), lapack_eigenvalues(m), n);
    expect_eigenpairs(type_of<T>, m, values_of(e), op(Op::adjoint, g) * dense_of(e.vectors()));
    EXPECT_EQ(dense_of(a.view), a.dense);
    EXPECT_EQ(dense_of(b.view), b.dense);
  });
}

TYPED_TEST(Property, SvdIsSoundForAnySpectrumShapeTileOffsetAndGrid) {
  using T = TypeParam;
  check([] {
    const auto [m, n] = std::array<Index, 2>{draw(2, 45), draw(2, 45)};
    const Embedded<T> a(draw_from(general_families(type_of<T>, m, n)));
    const auto extent = [&](Vectors shape, Index full) { return shape == Vectors::full ? full : std::min(m, n); };
    const SvdOptions how{.u = draw(0, 1) == 0 ? Vectors::thin : Vectors::full,
                         .vh = draw(0, 1) == 0 ? Vectors::thin : Vectors::full,
                         .method = static_cast<SvdMethod>(draw(0, 2))};
    const Embedded<T> u(m, extent(how.u, m));
    const Embedded<T> vh(extent(how.vh, n), n);
    const Values values = values_of(svd_into(u.view, vh.view, overwrite(a.view), how));
    expect_values(type_of<T>, values, lapack_singular_values(a.dense), std::max(m, n));
    expect_triplets(type_of<T>, a.dense, values, dense_of(u.view), dense_of(vh.view));
    for (const auto* matrix : {&a, &u, &vh}) matrix->expect_margin_untouched();
  });
}

// Eckart and Young: what the largest triplets leave has the next value as its 2-norm.
TYPED_TEST(Property, TheLargestTripletsAreABestApproximation) {
  using T = TypeParam;
  check([] {
    const auto [m, n] = std::array{draw(2, 45), draw(2, 45)};
    const Embedded<T> a(m, n);
    const int k = draw(0, std::min(m, n) - 1);
    const auto d = svd(a.view, {.largest = k});
    const Values all = lapack_singular_values(a.dense);
    expect_values(type_of<T>, values_of(d), {all.begin(), all.begin() + k}, std::max(m, n));
    const Dense rest = a.dense - dense_of(d.u()) * diagonal_matrix(values_of(d), k, k) * dense_of(d.vh());
    expect_values(type_of<T>, {lapack_singular_values(rest).front()}, {all[static_cast<std::size_t>(k)]},
                  std::max(m, n), all.front());
  });
}

TYPED_TEST(Property, MultiplyTakesOperandsOfDifferentDistributions) {
  using T = TypeParam;
  check([] {
    const auto [m, n, k] = std::array{draw(0, 20), draw(0, 20), draw(0, 20)};
    const MultiplyOptions how{static_cast<Op>(draw(0, 2)), static_cast<Op>(draw(0, 2))};
    const Embedded<T> a(how.op_a == Op::none ? m : k, how.op_a == Op::none ? k : m);
    const Embedded<T> b(how.op_b == Op::none ? k : n, how.op_b == Op::none ? n : k);
    const Embedded<T> c(m, n);
    const double beta = draw(-1, 1);
    multiply(T{2}, a.view, b.view, narrow<T>(beta), c.view, how);
    const Dense expected = Wide{2} * (op(how.op_a, a.dense) * op(how.op_b, b.dense)) - (-beta) * c.dense;
    EXPECT_LT(ratio(type_of<T>, dense_of(c.view) - expected, m, k + 1), threshold);
    c.expect_margin_untouched();
  });
}

}  // namespace
}  // namespace tegula::test
