#include "tests/gpu/device_array.hpp"
#include "tests/support/batches.hpp"

namespace tegula::test {
namespace {

template <class T>
class GpuView : public OnGpus {};
TYPED_TEST_SUITE(GpuView, Scalars, ScalarNames);

TYPED_TEST(GpuView, FactorsPitchedArraysOfEitherLayoutAfterTheirStreams) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 27, 14);
  for (const Layout layout : {Layout::column_major, Layout::row_major}) {
    const Op stored = layout == Layout::row_major ? Op::transpose : Op::none;
    const DeviceArray<T> input(op(stored, a), ctx().gpu_ids().back());
    const DeviceArray<T> q(op(stored, Dense(27, 14)), ctx().gpu_ids().front());
    const DeviceArray<T> r(op(stored, Dense(14, 14)), ctx().gpu_ids().back());
    const auto f = qr(overwrite(input.view(ctx(), layout)), {.tile = 8});
    f.q(q.view(ctx(), layout));
    f.r(r.view(ctx(), layout));
    expect_qr(type_of<T>, a, op(stored, q.download()), op(stored, r.download()));
  }
}

TYPED_TEST(GpuView, SolvesWithOneShardPerGpu) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 31, 12);
  const Dense b = noise(type_of<T>, 31, 2, 2);
  for (const Split split : {Split::rows, Split::columns}) {
    const bool stacked = split == Split::rows;
    const DeviceArray<T> first(stacked ? a.block(0, 0, 13, 12) : a.block(0, 0, 31, 5), ctx().gpu_ids().front());
    const DeviceArray<T> second(stacked ? a.block(13, 0, 18, 12) : a.block(0, 5, 31, 7), ctx().gpu_ids().back());
    const DeviceArray<T> rhs(b, ctx().gpu_ids().back());
    const auto whole = sharded_view<T>(ctx(), {first.shard(), second.shard()}, split);
    solve_into(rhs.view().block(0, 0, 12, 2), overwrite(whole), rhs.view(), {.tile = 8});
    expect_solution(type_of<T>, a, b, rhs.download().block(0, 0, 12, 2));
  }
}

TYPED_TEST(GpuView, SolvesABatchInPlaceAndMultipliesItBack) {
  using T = TypeParam;
  const Denses a{regular(type_of<T>, 4), definite(type_of<T>, 4), eye(4, 4)};
  const Dense b = noise(type_of<T>, 4, 3);
  const DeviceArray<T> matrices(stacked(a), ctx().gpu_ids().back());
  const DeviceArray<T> vectors(b, ctx().gpu_ids().front());
  const Shard<T> s = matrices.shard();
  const auto batch = batch_view(ctx(), s.data, 3, 4, 4, 4, s.ld, {.stream = s.stream});
  const Batch<T> x(vectors.view(), 4, 1);
  EXPECT_TRUE(solve_into(x, batch, x).failures().empty());
  expect_solution(type_of<T>, a[1], b.block(0, 1, 4, 1), vectors.download().block(0, 1, 4, 1));
  EXPECT_TRUE(gemv(1, batch, x, 0, x).failures().empty());
  EXPECT_LT(ratio(type_of<T>, vectors.download() - b, norm1(b), 16), threshold);
}

TEST_F(OnGpus, WaitsForTheStreamThatFillsPinnedHostMemory) {
  const DeviceArray<double> source(Wide{3} * eye(1, 1), ctx().gpu_ids().front());
  void* pinned = nullptr;
  ASSERT_EQ(cudaHostAlloc(&pinned, sizeof(double), cudaHostAllocPortable), cudaSuccess);
  *static_cast<double*>(pinned) = 0;
  Stream stream = source.shard().stream;
  EXPECT_EQ(cudaMemcpyAsync(pinned, source.shard().data, sizeof(double), cudaMemcpyDeviceToHost, stream), cudaSuccess);
  EXPECT_EQ(norm(view(Context({.gpus = 0}), static_cast<double*>(pinned), 1, 1, 1, {.stream = stream})), 3);
  cudaFreeHost(pinned);
}

TEST_F(OnGpus, RefusesMemoryOnADeviceThatTheContextLacks) {
  const DeviceArray<double> a(eye(3, 3), ctx().gpu_ids().front());
  const Context cores({.gpus = 0});
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)a.view(cores); }), testing::HasSubstr("not one of the context's"));
}

}  // namespace
}  // namespace tegula::test
