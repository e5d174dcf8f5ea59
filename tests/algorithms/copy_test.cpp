#include <set>

#include "runtime/context/context_impl.hpp"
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

TEST(Copy, SendsEachOtherRankOneMessageInAStep) {
  ContextOptions traced = options();
  traced.trace = true;
  const Context context = make_context(traced);
  const auto messages_of = [&](const std::function<void()>& call) {
    (void)context.impl()->trace()->take();
    call();
    return std::ssize(context.impl()->trace()->take().messages);
  };
  const Dense a = noise(Type::f64, 60, 48);
  const auto from = matrix_of<double>(a, {{5, 7}, {ctx().ranks(), 1}}, context);
  Matrix<double> to(context, 60, 48, {{9, 4}, {1, ctx().ranks()}});
  EXPECT_EQ(messages_of([&] { copy(from, to); }), ctx().ranks() - 1);
  EXPECT_EQ(dense_of(to), a);

  std::vector<double> local(static_cast<std::size_t>(60 * 48));
  const auto interleaved = block_cyclic_view(context, local.data(), 60, 48, 60, {1, {ctx().ranks(), 1}});
  EXPECT_EQ(messages_of([&] { copy(to, interleaved); }), ctx().ranks() - 1);
  to = Matrix<double>(context, 60, 48, to.distribution());
  EXPECT_EQ(messages_of([&] { copy(interleaved, to); }), ctx().ranks() - 1);
  EXPECT_EQ(dense_of(to), a);
}

TEST(Copy, ScattersWithoutPackingItAllAtOnce) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  constexpr Index rows = 2048;
  const Index cols = Index{2048} * ctx().ranks();
  ContextOptions capped = options();
  capped.host_memory = std::size_t{52} << 20;  // A rank's part is 32 MiB.
  const std::vector<double> ones(ctx().rank() == 0 ? static_cast<std::size_t>(rows * cols) : 0, 1);
  const auto a = scatter(make_context(capped), ones.data(), rows, cols, rows, 0, small_tiles(128));
  EXPECT_EQ(dot(a, a), double(rows * cols));
}

TEST(Copy, RedistributesInSeveralSteps) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  for (const auto& [rows, cols] : {std::pair(300, 2000 * ctx().ranks()), std::pair(30'000 * ctx().ranks(), 20)}) {
    const auto a = random<double>(ctx(), rows, cols, 1, {{100, 90}, {ctx().ranks(), 1}});
    EXPECT_TRUE(gather(redistribute(a, small_tiles({170, 20})), 0) == gather(a, 0));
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
