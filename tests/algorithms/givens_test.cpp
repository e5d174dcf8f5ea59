#include <cmath>

#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

TEGULA_TYPED_SUITE(QrUpdatable);

TYPED_TEST(QrUpdatable, FollowsRowsAsTheyArrive) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 40, 11);
  const Dense b = noise(type_of<T>, 40, 2, 2);
  const auto rows = [](const Dense& all, Index first, Index end) { return all.block(first, 0, end - first, all.cols); };
  for (const Index start : {0, 4}) {
    auto f = updatable_qr(matrix_of<T>(rows(a, 0, start)), matrix_of<T>(rows(b, 0, start)));
    for (const Index end : {5, 5, 6, 40}) {
      f.add_rows(matrix_of<T>(rows(a, f.rows(), end), small_tiles(5)), matrix_of<T>(rows(b, f.rows(), end)));
      if (end == 5) continue;
      const auto s = f.solve();
      EXPECT_EQ(s.rank(), std::min<Index>(end, 11));
      expect_solution(type_of<T>, rows(a, 0, end), rows(b, 0, end), dense_of(s.x()));
    }
    const Dense r = dense_of(f.r());
    const Dense gram = op(Op::adjoint, a) * a;
    EXPECT_LT(ratio(type_of<T>, op(Op::adjoint, r) * r - gram, norm1(gram), 40), threshold);
    EXPECT_EQ(r, Dense(11, 11, [&](Index i, Index j) { return i < j ? r(i, j) : Wide(i == j ? r(i, j).real() : 0); }));
  }
}

TEST(QrUpdates, LoseNothingWhenTheyAreRefused) {
  auto f = updatable_qr(matrix_of<double>(Wide{0x1p1023} * eye(9, 9)));
  const auto before = f;
  Dense rows = eye(2, 9);
  rows(1, 8) = NAN;
  EXPECT_THAT(thrown<InvalidArgument>([&] { f.add_rows(matrix_of<double>(rows)); }), HasSubstr("row 1, column 8"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { f.add_rows(matrix_of<double>(eye(2, 8))); }), HasSubstr("must be 2 x 9"));
  const Dense overflowing(4, 9, [](Index, Index) { return 0x1p1023; });
  EXPECT_THAT(thrown<NumericalError>([&] { f.add_rows(matrix_of<double>(overflowing)); }), HasSubstr("overflows"));
  EXPECT_EQ(f.rows(), 9);
  EXPECT_EQ(dense_of(f.r()), dense_of(before.r()));
  f.add_rows(matrix_of<double>(eye(1, 9)));
  EXPECT_EQ(before.rows(), 9);
}

TEST(QrGivens, SpendsNoTasksOnZeros) {
  const Index n = 48;
  const Dense full = noise(Type::f64, n, n);
  const Dense hessenberg(n, n, [&](Index i, Index j) { return i <= j + 1 ? full(i, j) : 0; });
  const auto tasks = [](const Dense& a) {
    const auto f = qr(matrix_of<double>(a, {8, {1, 1}}), {.method = QrMethod::givens});
    expect_qr(a, f);
    return f.report().cpu_tasks + f.report().cuda_tasks;
  };
  // Panel k of 6 spares 4 - k blocks, each with 6 - k tasks.
  EXPECT_EQ(tasks(full) - tasks(hessenberg), (4 * 6) + (3 * 5) + (2 * 4) + 3);
}

TEST(QrGivens, TakesLongBlocksWithGaps) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  const Dense a = scaled(noise(Type::c64, 1500, 70), [](Index i) { return i > 80 && i < 300 ? 0 : 1; });
  expect_qr(a, qr(matrix_of<std::complex<float>>(a, {}), {.method = QrMethod::givens}));
}

}  // namespace
}  // namespace tegula::test
