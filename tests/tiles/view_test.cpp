#include <sys/mman.h>

#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

constexpr double padding = -77;

/// This rank's part of a block-cyclic matrix, laid out as ScaLAPACK has it, with padding.
template <Scalar T>
struct LocalArray {
  std::vector<Index> rows;
  std::vector<Index> cols;
  Index ld;
  std::vector<T> entries;

  LocalArray(const Dense& a, const Distribution& d, Layout layout) {
    const auto position = static_cast<int>(std::ranges::find(d.ranks, ctx().rank()) - d.ranks.begin());
    for (Index i = 0; i < a.rows; ++i) {
      if ((d.source_row + (i / d.tile.rows)) % d.grid.rows == position / d.grid.cols) rows.push_back(i);
    }
    for (Index j = 0; j < a.cols; ++j) {
      if ((d.source_col + (j / d.tile.cols)) % d.grid.cols == position % d.grid.cols) cols.push_back(j);
    }
    Dense local(std::ssize(rows), std::ssize(cols), [&](Index i, Index j) {
      return a(rows[static_cast<std::size_t>(i)], cols[static_cast<std::size_t>(j)]);
    });
    if (layout == Layout::row_major) local = op(Op::transpose, local);
    ld = local.rows + 2;
    entries = array_of<T>({ld, local.cols, [&](Index i, Index j) { return i < local.rows ? local(i, j) : padding; }});
  }
};

TEGULA_TYPED_SUITE(ViewTest);

TYPED_TEST(ViewTest, ReadsAndWritesBlockCyclicArraysAndSparesTheirPadding) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 22, 17);
  const Dense b = noise(type_of<T>, 22, 17, 2);
  for (const Grid grid : grids()) {
    Distribution d{{5, 4}, grid, grid.rows - 1, 0};
    for (int rank = ctx().ranks(); rank-- > 0;) d.ranks.push_back(rank);
    for (const Layout layout : {Layout::column_major, Layout::row_major}) {
      LocalArray<T> local(a, d, layout);
      const auto v = block_cyclic_view(ctx(), local.entries.data(), 22, 17, local.ld, d, {.layout = layout});
      EXPECT_EQ(dense_of(v.block(3, 6, 15, 9)), a.block(3, 6, 15, 9));
      if (grid == small_tiles().grid) expect_qr(a, qr(overwrite(v)));
      copy(matrix_of<T>(b), v);
      EXPECT_EQ(local.entries, LocalArray<T>(b, d, layout).entries);
    }
  }
}

TEST(View, OfSmallBlocksIsCopiedByWholeTilesAndTurnedOnTheWay) {
  const Dense a = noise(Type::c128, 23, 19);
  for (const Grid grid : grids()) {
    Distribution d{{2, 3}, grid, 0, grid.cols - 1};
    for (int rank = 0; rank < ctx().ranks(); ++rank) d.ranks.push_back(rank);
    for (const Layout layout : {Layout::column_major, Layout::row_major}) {
      LocalArray<Wide> local(a, d, layout);
      const auto v = block_cyclic_view(ctx(), local.entries.data(), 23, 19, local.ld, d, {.layout = layout});
      const auto part = v.block(1, 2, 21, 15);
      const Matrix<Wide> turned = adjoint(part, small_tiles(12));
      EXPECT_EQ(dense_of(turned), op(Op::adjoint, a.block(1, 2, 21, 15)));
      copy(turned, part, Op::transpose);
      EXPECT_EQ(dense_of(part), op(Op::transpose, dense_of(turned)));
      copy(part, v.block(0, 0, 21, 15));
      EXPECT_EQ(dense_of(v.block(0, 0, 21, 15)), op(Op::transpose, dense_of(turned)));
    }
  }
}

// A row of nodes does so by default.
TEST(View, OfWholeColumnsIsCutIntoShorterTilesWhereItLies) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  const Dense a = second_difference(500);
  Distribution d{{450, 128}, {1, ctx().ranks()}};
  for (int rank = 0; rank < ctx().ranks(); ++rank) d.ranks.push_back(rank);
  for (const TileSize tile : {TileSize{}, TileSize{200, 128}}) {
    LocalArray<double> local(a, d, Layout::column_major);
    const auto v = block_cyclic_view(ctx(), local.entries.data(), 500, 500, local.ld, d);
    const auto f = cholesky(overwrite(v), {.tile = tile});
    const Dense l = triangle_of(dense_of(v), Uplo::lower, 0);
    EXPECT_LT(ratio(Type::f64, a - l * op(Op::adjoint, l), 4, 500), threshold);
    expect_solution(Type::f64, a, a.block(0, 0, 500, 1),
                    dense_of(f.solve(matrix_of<double>(a.block(0, 0, 500, 1), {}))));
    f.factor(v);
    EXPECT_EQ(dense_of(v), l);
  }
}

TEST(View, OfSmallBlocksGetsTilesOfItsOwnIfItIsLarge) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  const Dense a = second_difference(520);
  Distribution d = small_tiles(5);
  for (int rank = 0; rank < ctx().ranks(); ++rank) d.ranks.push_back(rank);
  LocalArray<double> local(triangle_of(a, Uplo::upper, NAN), d, Layout::column_major);
  const auto v = block_cyclic_view(ctx(), local.entries.data(), 520, 520, local.ld, d);
  const auto f = cholesky(overwrite(v), {.uplo = Uplo::upper});
  EXPECT_GT(f.report().tile.rows, 40);
  f.factor(v);
  const Dense l = dense_of(v);
  EXPECT_LT(ratio(Type::f64, a - l * op(Op::adjoint, l), 4, 520), threshold);
  EXPECT_DOUBLE_EQ(norm(v, Norm::one), norm1(l));
  EXPECT_GT(svd(v.block(0, 0, 520, 90), {Vectors::none, Vectors::none}).report().tile.rows, 40);
  multiply(1.0, matrix_of<double>(a.block(0, 0, 520, 2), {}), matrix_of<double>(a.block(0, 0, 2, 520), {}), 0.0, v);
  EXPECT_EQ(dense_of(v), a.block(0, 0, 520, 2) * a.block(0, 0, 2, 520));
}

TEST(View, OfVeryManyBlocksGetsTilesOfItsOwnHoweverSmallItIs) {
  const Dense a = second_difference(80);
  Distribution d = small_tiles(1);
  for (int rank = 0; rank < ctx().ranks(); ++rank) d.ranks.push_back(rank);
  LocalArray<double> local(a, d, Layout::column_major);
  const auto f = cholesky(block_cyclic_view(ctx(), local.entries.data(), 80, 80, local.ld, d));
  EXPECT_GT(f.report().tile.rows, 1);
  const Dense l = dense_of(f.factor());
  EXPECT_LT(ratio(Type::f64, a - l * op(Op::adjoint, l), 4, 80), threshold);
}

TYPED_TEST(ViewTest, FactorsPaddedArraysOfEitherLayoutWithoutReadingThePadding) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 19, 12);
  for (const Op stored : {Op::none, Op::transpose}) {
    const Dense s = op(stored, a);
    auto array = array_of<T>({s.rows + 1, s.cols, [&](Index i, Index j) { return i < s.rows ? s(i, j) : INFINITY; }});
    const auto v = view(ctx(), array.data(), 19, 12, s.rows + 1,
                        {.layout = stored == Op::none ? Layout::column_major : Layout::row_major});
    expect_qr(a, qr(overwrite(v), {.tile = 8}));
    EXPECT_EQ(std::ranges::count(array, narrow<T>(INFINITY)), s.cols);
  }
}

TEST(View, IsReadAfreshByEveryCall) {
  std::vector<double> array(6, 1);
  const auto v = view(ctx(), std::as_const(array).data(), 2, 3);
  EXPECT_EQ(norm(v, Norm::max), 1);
  array[4] = -5;
  EXPECT_EQ(norm(v, Norm::max), 5);
}

TEST(View, JoinsShardsOfUnevenSizes) {
  const Dense a = noise(Type::f64, 15, 9);
  const auto left = array_of<double>(a.block(0, 0, 15, 2));
  const auto right = array_of<double>(a.block(0, 2, 15, 7));
  const std::vector<Shard<const double>> shards{
      {left.data(), 15, 2, 15}, {nullptr, 15, 0, 15}, {right.data(), 15, 7, 15}};
  EXPECT_EQ(dense_of(sharded_view(ctx(), shards, Split::columns)), a);
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)norm(sharded_view(ctx(), shards, Split::rows)); }),
              HasSubstr("do not fit"));
}

TEST(View, ReachesPastTwoToThe31) {
  // Address space only: the few pages that are touched are all that it costs.
  for (const Index ld : {(Index{1} << 29) + 3, (Index{1} << 31) + 3}) {
    const auto bytes = static_cast<std::size_t>(ld * 6) * sizeof(float);
    void* space = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ASSERT_NE(space, MAP_FAILED);
    auto* array = static_cast<float*>(space);
    const Dense a = noise(Type::f32, 9, 6);
    const auto v = view(ctx(), array, 9, 6, ld);
    copy(matrix_of<float>(a, small_tiles(3)), v);
    EXPECT_EQ(array[8 + (5 * ld)], a(8, 5).real());
    expect_qr(a, qr(v, {.tile = 3}));
    expect_qr(a, qr(overwrite(v), {.tile = 3, .grid = {1, 1}}));
    munmap(space, bytes);
  }
}

TEST(View, ThrowsOneRanksMistakeOnAll) {
  std::vector<double> array(20);
  const bool last = ctx().rank() == ctx().ranks() - 1;
  const auto use = [&](double* data, Index ld) {
    return thrown<InvalidArgument>([&] { (void)qr(view(ctx(), data, 5, 4, ld, {.rank = ctx().ranks() - 1})); });
  };
  EXPECT_THAT(use(array.data(), last ? 4 : 5), HasSubstr("its leading dimension is 4, but its columns have 5 entries"));
  EXPECT_THAT(use(last ? nullptr : array.data(), 5), HasSubstr("its pointer is null"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)qr(block_cyclic_view(ctx(), array.data(), 5, 4, 5, {})); }),
              HasSubstr("needs its tile size"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)qr(view(ctx(), array.data(), 5, 4).block(last ? 2 : 1, 0, 4, 4)); }),
              HasSubstr("do not lie within"));
}

/// The members of a `std::mdspan`.
struct Span {
  double* entries;
  std::array<std::size_t, 2> extents;
  std::array<std::size_t, 2> strides;

  static constexpr std::size_t rank() { return 2; }
  [[nodiscard]] double* data_handle() const { return entries; }
  [[nodiscard]] std::size_t extent(std::size_t k) const { return extents.at(k); }
  [[nodiscard]] std::size_t stride(std::size_t k) const { return strides.at(k); }
};

TEST(View, TakesTheLayoutFromTheStrides) {
  const Dense a = noise(Type::f64, 6, 5);
  auto array = array_of<double>(a);
  EXPECT_EQ(dense_of(view(ctx(), Span{array.data(), {4, 5}, {1, 6}})), a.block(0, 0, 4, 5));
  EXPECT_EQ(dense_of(view(ctx(), Span{array.data(), {5, 4}, {6, 1}})), op(Op::transpose, a.block(0, 0, 4, 5)));
  EXPECT_EQ(dense_of(view(ctx(), Span{array.data(), {5, 1}, {6, 99}})), op(Op::transpose, a.block(0, 0, 1, 5)));
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)norm(view(ctx(), Span{array.data(), {3, 5}, {2, 6}})); }),
              testing::HasSubstr("strides are 2 and 6"));
}

TEST(View, KeepsItsOwnerAliveForAFactorizationInIt) {
  const Dense a = definite(Type::f64, 9);
  auto array = std::make_shared<std::vector<double>>(array_of<double>(a));
  const std::weak_ptr<std::vector<double>> watched = array;
  std::optional f = cholesky(overwrite(view(ctx(), array->data(), 9, 9, 9, {.rank = 0, .owner = array})));
  array.reset();
  EXPECT_TRUE(!watched.expired() || ctx().ranks() > 1);  // Several work in a copy that is spread over them.
  expect_solution(Type::f64, a, a, dense_of(f->solve(matrix_of<double>(a))));
  f.reset();
  EXPECT_TRUE(watched.expired());
}

TEST(View, KeepsItsMatrixAndContextAlive) {
  static_assert(!std::is_copy_constructible_v<Matrix<double>> && std::is_nothrow_move_constructible_v<Matrix<double>>);
  static_assert(std::is_convertible_v<View<double>, View<const double>> &&
                !std::is_convertible_v<View<const double>, View<double>>);
  static_assert(!std::is_convertible_v<const Matrix<double>&, View<double>>);
  const View<const double> v = identity<double>(make_context(options()), 9, 9).view();
  EXPECT_EQ(norm(v, Norm::one), 1);
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)multiply(v, identity<double>(ctx(), 9, 9)); }),
              HasSubstr("another context"));
}

}  // namespace
}  // namespace tegula::test
