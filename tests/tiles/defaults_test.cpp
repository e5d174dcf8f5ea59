#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

TEST(Distribution, IsChosenWhereItIsLeftOpen) {
  const Distribution tall = Matrix<float>(ctx(), 5000, 20).distribution();
  EXPECT_EQ(tall.grid, (Grid{ctx().ranks(), 1}));
  EXPECT_GE(tall.tile.cols, 20);
  const Distribution square = Matrix<float>(ctx(), 300, 300, {.tile = {7, 0}}).distribution();
  EXPECT_EQ(square.grid.rows * square.grid.cols, ctx().ranks());
  EXPECT_LE(square.grid.rows, square.grid.cols);
  EXPECT_EQ(square.tile.rows, 7);
}

TEST(Distribution, GivesAFewRowsWideTiles) {
  const Distribution flat = Matrix<float>(ctx(), 2, 1'000'000).distribution();
  EXPECT_EQ(flat.grid, (Grid{1, ctx().ranks()}));
  EXPECT_GT(flat.tile.cols, 8000);
}

TEST(Distribution, KeepsASmallMatrixWholeUnlessAGridIsAskedFor) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "a GPU's tiles are large anyway";
  const TileSize tile = Matrix<double>(ctx(), 500, 500).distribution().tile;
  EXPECT_GE(std::min(tile.rows, tile.cols), 500);
  const Distribution spread = Matrix<double>(ctx(), 500, 500, {.grid = {1, ctx().ranks()}}).distribution();
  EXPECT_EQ(spread.tile.cols < 500, ctx().ranks() > 1);
  EXPECT_LT(Matrix<double>(ctx(), 620, 620).distribution().tile.cols, 620);
  EXPECT_EQ(Matrix<double>(ctx(), 600, 600).distribution().tile.cols >= 600, ctx().ranks() > 1);
}

TEST(Distribution, IsRefusedWhereItCannotWork) {
  const auto message = [](Index n, const Distribution& d) {
    return thrown<InvalidArgument>([&] { Matrix<float>(ctx(), n, n, d); });
  };
  EXPECT_THAT(message(-1, {}), HasSubstr("cannot be -1 x -1"));
  EXPECT_THAT(message(4, {.grid = {1, 0}}), HasSubstr("1 x 0 grid"));
  EXPECT_THAT(message(4, {.grid = {1, 1}, .source_col = 1}), HasSubstr("outside"));
  EXPECT_THAT(message(4, {.grid = {1, 1}, .ranks = {99}}), HasSubstr("rank map"));
  EXPECT_THAT(message(5000, {.tile = 1}), HasSubstr("too small"));
}

TEST(Distribution, CostsNothingForAnEmptyMatrixOfAnyLength) {
  const Matrix<double> empty(ctx(), 0, Index{1} << 50);
  EXPECT_EQ(qr(empty).r().cols(), Index{1} << 50);
}

}  // namespace
}  // namespace tegula::test
