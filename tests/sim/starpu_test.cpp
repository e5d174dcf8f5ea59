// StarPU's own CUDA driver runs on the simulated devices.
#include <cublas_v2.h>
#include <gtest/gtest.h>
#include <starpu.h>
#include <starpu_cublas_v2.h>

#include <cstdlib>

#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/entrywise.hpp"
#include "tests/codelets/cuda/dense.hpp"
#include "tests/sim/sim.hpp"

namespace tegula::cuda_test {
namespace {

detail::Block<double> block_of(void* buffer) {
  const auto& matrix = *static_cast<starpu_matrix_interface*>(buffer);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers.
  return {reinterpret_cast<double*>(matrix.ptr), matrix.nx, matrix.ny, matrix.ld};
}

/// next = older + newer, through a kernel and a cuBLAS call.
void advance(void** buffers, void* /*arguments*/) {
  detail::Gpu gpu(starpu_cuda_get_local_stream(), starpu_cublas_get_local_handle(), {});
  const auto older = block_of(buffers[0]);
  const auto newer = block_of(buffers[1]);
  const auto next = block_of(buffers[2]);
  detail::cuda::copy(gpu, {}, older, next);
  detail::cuda::add(gpu, 1.0, newer, 1.0, next);
}

class SimulatedStarpu : public testing::Test {
 protected:
  static constexpr int devices = 2;
  static constexpr int streams = 2;

  void SetUp() override {
    setenv("STARPU_NWORKER_PER_CUDA", std::to_string(streams).c_str(), 1);
    starpu_conf conf{};
    starpu_conf_init(&conf);
    conf.ncpus = 0;
    conf.ncuda = devices;
    ASSERT_EQ(starpu_init(&conf), 0);
    starpu_cublas_init();
  }

  void TearDown() override {
    starpu_cublas_shutdown();
    starpu_shutdown();
  }
};

TEST_F(SimulatedStarpu, RunsADependentGraphAcrossTwoDevices) {
  ASSERT_EQ(starpu_cuda_worker_get_count(), devices * streams);
  starpu_codelet codelet{};
  codelet.cuda_funcs[0] = advance;
  codelet.cuda_flags[0] = STARPU_CUDA_ASYNC;
  codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;

  // Tile k is rows 3k to 3k + 2, and ends as Fibonacci number k + 1.
  constexpr int tiles = 20;
  constexpr Index side = 3;
  Dense<double> a(tiles * side, side, 1.0);
  std::array<starpu_data_handle_t, tiles> handles{};
  for (int k = 0; k < tiles; ++k) {
    starpu_matrix_data_register(&handles[k], STARPU_MAIN_RAM, reinterpret_cast<uintptr_t>(&a(k * side, 0)),
                                tiles * side, side, side, sizeof(double));
  }
  sim::reset_counters();
  for (int k = 2; k < tiles; ++k) {
    const int worker = starpu_worker_get_by_type(STARPU_CUDA_WORKER, k % (devices * streams));
    ASSERT_EQ(starpu_task_insert(&codelet, STARPU_R, handles[k - 2], STARPU_R, handles[k - 1], STARPU_W, handles[k],
                                 STARPU_EXECUTE_ON_WORKER, worker, 0),
              0);
  }
  for (starpu_data_handle_t handle : handles) starpu_data_unregister(handle);

  EXPECT_EQ(slice(a, (tiles - 1) * side, 0, side, side), Dense<double>(side, side, 6765.0));
  EXPECT_EQ(sim::counters().kernels, tiles - 2);
  EXPECT_GT(sim::counters().between_devices, 0);
}

}  // namespace
}  // namespace tegula::cuda_test
