#include <set>

#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

TEGULA_TYPED_SUITE(CopyTest);

TYPED_TEST(CopyTest, RedistributesAndTurnsBetweenAnyGrids) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 23, 17);
  const auto from = matrix_of<T>(a, small_tiles({5, 9}));
  for (const Grid grid : grids()) {
    const Distribution other{{7, 4}, grid, grid.rows - 1, grid.cols - 1};
    const auto moved = redistribute(from, other);
    EXPECT_EQ(moved.distribution(), other);
    EXPECT_EQ(dense_of(moved), a);
    EXPECT_EQ(dense_of(adjoint(from.block(2, 3, 20, 11), other)), op(Op::adjoint, a.block(2, 3, 20, 11)));
  }
}

TYPED_TEST(CopyTest, ScattersAndGathersAtAnyRoot) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 14, 9);
  const int root = ctx().ranks() - 1;
  const auto array = ctx().rank() == root ? array_of<T>(a) : std::vector<T>{};
  EXPECT_EQ(gather(scatter(ctx(), array.data(), 14, 9, 14, root, small_tiles(4)), root), array);
}

TEST(Copy, TakesOverlappingBlocks) {
  const Dense a = noise(Type::f64, 20, 20);
  auto owned = matrix_of<double>(a);
  copy(owned.block(0, 0, 17, 17), owned.block(3, 2, 17, 17));
  EXPECT_EQ(dense_of(owned.block(3, 2, 17, 17)), a.block(0, 0, 17, 17));

  auto array = array_of<double>(a);
  copy(view(ctx(), array.data(), 20, 20), view(ctx(), array.data(), 20, 20), Op::transpose);
  EXPECT_EQ(dense_of(array, 20, 20), op(Op::transpose, a));
}

TEST(Generate, RandomEntriesDependOnTheirPlaceAndTheSeedAlone) {
  const auto entries = gather(random<double>(ctx(), 40, 30, 7, small_tiles()));
  EXPECT_EQ(entries, gather(random<double>(ctx(), 45, 33, 7).block(0, 0, 40, 30)));
  EXPECT_NE(entries, gather(random<double>(ctx(), 40, 30, 8)));
  const std::set distinct(entries.begin(), entries.end());
  EXPECT_EQ(distinct.size(), entries.size());
  EXPECT_THAT(*distinct.begin(), testing::AllOf(testing::Ge(-1), testing::Lt(-0.99)));
  EXPECT_THAT(*distinct.rbegin(), testing::AllOf(testing::Gt(0.99), testing::Lt(1)));
}

TEST(Generate, MakesZerosAndIdentities) {
  EXPECT_EQ(dense_of(Matrix<float>(ctx(), 11, 18, small_tiles())), Dense(11, 18));
  EXPECT_EQ(dense_of(identity<Wide>(ctx(), 11, 18, small_tiles({4, 7}))), eye(11, 18));
}

}  // namespace
}  // namespace tegula::test
