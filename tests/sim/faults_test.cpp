// The simulated devices catch what would go wrong on real ones.
#include <cooperative_groups.h>

#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/entrywise.hpp"
#include "codelets/cuda/launch.cuh"
#include "tests/codelets/cuda/device.hpp"
#include "tests/sim/sim.hpp"

#include <tegula/error.hpp>

namespace tegula::cuda_test {
namespace {

namespace cuda = detail::cuda;
using detail::Block;

__global__ void reverse_through_shared(bool with_barrier, Block<double> a) {
  auto* staged = cuda::shared_memory<double>();
  staged[threadIdx.x] = a(threadIdx.x, 0);
  if (with_barrier) __syncthreads();
  a(threadIdx.x, 0) = staged[blockDim.x - 1 - threadIdx.x];
}

__global__ void record_order(Block<double> order, Block<double> count) {
  for (Index round = 0; round < order.cols; ++round) {
    order(threadIdx.x, round) = static_cast<double>(static_cast<unsigned>(count(0, 0)++) % blockDim.x);
    __syncthreads();
  }
}

__global__ void do_nothing() {}
__global__ void wait_for_grid() { cooperative_groups::this_grid().sync(); }
__global__ void shuffle() { __shfl_xor_sync(~0U, 1, 1); }
__global__ void write_shared(int index) { cuda::shared_memory<int>()[index] = 0; }
__global__ void write_entry(Index i, Block<double> a) { a(i, 0) = 0; }

__global__ void wait_in_a_branch() {
  if (threadIdx.x % 2 == 0) __syncthreads();
}

class SimulatedFault : public DeviceTest {
 protected:
  /// Runs `action` and its queued work, which must give one fault that mentions `words`.
  template <class Action>
  void expect_fault(const std::string& words, Action action) {
    const sim::FaultTrap trap;
    try {
      action();
    } catch (const ResourceError& error) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "failed in", error.what());
    }
    cudaDeviceSynchronize();
    ASSERT_EQ(trap.faults().size(), 1) << words;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, trap.faults().front());
  }

  void expect_faults_for(Block<double> a, const std::string& words) {
    const auto good = upload(Dense<double>(a.rows, a.cols));
    expect_fault(words, [&] { cuda::fill(gpu(), 0.0, 1.0, 0, a); });
    expect_fault(words, [&] { cuda::gemm(gpu(), Op::none, Op::none, 1.0, a, a, 0.0, good.block()); });
  }
};

TEST_F(SimulatedFault, AMissingBarrierGivesAWrongAnswer) {
  constexpr unsigned n = 64;
  const auto a = random_dense<double>(n, 1);
  const auto reversed = tabulate<double>(n, 1, [&](Index i, Index) { return a(n - 1 - i, 0); });
  for (const bool with_barrier : {false, true}) {
    const auto x = upload(a);
    cuda::launch(gpu(), {.threads = n, .shared_bytes = n * sizeof(double)}, reverse_through_shared, with_barrier,
                 x.block());
    EXPECT_EQ(x.fetch() == reversed, with_barrier);
  }
}

TEST_F(SimulatedFault, ThreadsRunInANewOrderAfterEachBarrier) {
  const auto order = upload(Dense<double>(32, 2));
  cuda::launch(gpu(), {.threads = 32}, record_order, order.block(), upload(Dense<double>(1, 1)).block());
  EXPECT_NE(slice(order.fetch(), 0, 0, 32, 1), slice(order.fetch(), 0, 1, 32, 1));
}

TEST_F(SimulatedFault, ABarrierThatSomeThreadsMiss) {
  expect_fault("never reach", [&] { cuda::launch(gpu(), {.threads = 4}, wait_in_a_branch); });
  expect_fault("never reach", [&] { cuda::launch(gpu(), {.threads = 20}, shuffle); });
  expect_fault("not cooperative", [&] { cuda::launch(gpu(), {.blocks = 2}, wait_for_grid); });
}

TEST_F(SimulatedFault, AHostPointer) {
  std::array<double, 16> host{};
  expect_faults_for({host.data(), 4, 4, 4}, "points into the host");
}

TEST_F(SimulatedFault, APointerIntoAnotherDevice) {
  cudaSetDevice(1);
  const auto elsewhere = upload(Dense<double>(4, 4));
  cudaSetDevice(0);
  expect_faults_for(elsewhere.block(), "points into device 1");
}

TEST_F(SimulatedFault, AStreamOfAnotherDevice) {
  cudaSetDevice(1);
  expect_fault("stream of device 0", [&] { cuda::launch(gpu(), {}, do_nothing); });
}

TEST_F(SimulatedFault, AWrongLeadingDimension) {
  const auto a = upload(Dense<double>(4, 4));
  expect_faults_for({a.block().data, 4, 4, 3}, "leading dimension 3 for 4 rows");
  expect_faults_for({a.block().data, 4, 4, 40}, "past the end");
}

TEST_F(SimulatedFault, AProductThatOverwritesItsInput) {
  const auto stored = upload(Dense<double>(4, 4));
  const Block<double> a = stored.block();
  const auto square = [&](Block<double> to) {
    cuda::gemm(gpu(), Op::none, Op::none, 1.0, a.block(1, 0, 2, 2), a.block(1, 0, 2, 2), 0.0, to);
  };
  square(a.block(0, 2, 2, 2));
  expect_fault("overlaps", [&] { square(a.block(0, 1, 2, 2)); });
}

TEST_F(SimulatedFault, LaunchesPastTheLimits) {
  const auto launching = [this](cuda::Launch shape) {
    return [this, shape] { cuda::launch(gpu(), shape, do_nothing); };
  };
  expect_fault("a block of 64 x 32", launching({.threads = {64, 32}}));
  expect_fault("a grid of 0", launching({.blocks = 0}));
  expect_fault("a grid of 1 x 65536", launching({.blocks = {1, 65536}}));
  expect_fault("cooperative launch of 1000", launching({.blocks = 1000, .cooperative = true}));
  expect_fault("shared memory", launching({.shared_bytes = gpu().limits().shared_memory + 1}));
  const cudaLaunchConfig_t without_opt_in{1, 1, 50'000, nullptr, nullptr, 0};
  expect_fault("may have 49152", [&] { cudaLaunchKernelEx(&without_opt_in, write_shared, 0); });
}

TEST_F(SimulatedFault, WritesPastTheEnd) {
  expect_fault("its shared memory", [&] { cuda::launch(gpu(), {.shared_bytes = 8 * sizeof(int)}, write_shared, 8); });
  expect_fault("past the end of an allocation", [&] {
    void* memory = nullptr;
    cudaMalloc(&memory, 4 * sizeof(double));
    cuda::launch(gpu(), {}, write_entry, 4, Block<double>{static_cast<double*>(memory), 4, 1, 4});
    cudaFree(memory);
  });
}

TEST_F(SimulatedFault, ACopyInTheWrongDirection) {
  const auto a = upload(Dense<double>(1, 1));
  double host = 0;
  expect_fault("direction", [&] { cudaMemcpy(&host, a.block().data, sizeof host, cudaMemcpyHostToDevice); });
}

TEST_F(SimulatedFault, FreshMemoryIsNan) {
  double value = 0;
  cudaMemcpy(&value, gpu().scratch(sizeof value), sizeof value, cudaMemcpyDeviceToHost);
  EXPECT_TRUE(std::isnan(value));
}

TEST_F(SimulatedFault, AFullDeviceIsAnErrorAndNoFault) {
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  void* memory = nullptr;
  EXPECT_EQ(cudaMalloc(&memory, free + 1), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

using SimulatedFaultDeathTest = SimulatedFault;

TEST_F(SimulatedFaultDeathTest, AFaultThatNoTestExpectsAborts) {
  EXPECT_DEATH(cuda::launch(gpu(), {.threads = 2000}, do_nothing), "fault on a simulated GPU");
}

TEST_F(SimulatedFaultDeathTest, TheHostCannotReadDeviceMemory) {
  const auto a = upload(Dense<double>(1, 1));
  EXPECT_DEATH(std::cerr << a.block()(0, 0), "");
}

}  // namespace
}  // namespace tegula::cuda_test
