// A stand-in for a CUDA-aware MPI, made through the profiling interface. It takes sends from simulated devices.
#include <mpi.h>

#include <atomic>
#include <list>

#include "tests/gpu/device_array.hpp"

namespace tegula::test {
namespace {

std::atomic<int> sends_from_devices = 0;

class CudaAwareMpi : public OnGpus {};

TEST_F(CudaAwareMpi, IsGivenLargeTilesWhereTheyLie) {
#ifndef OPEN_MPI
  GTEST_SKIP() << "StarPU-MPI asks only Open MPI";
#endif
  if (ctx().transport() != "starpu") GTEST_SKIP() << "needs StarPU-MPI";
  const Dense a = noise(Type::f64, 160, 128);
  const int before = sends_from_devices;
  expect_qr(a, qr(matrix_of<double>(a, {{160, 32}, {1, ctx().ranks()}})));
  EXPECT_GT(sends_from_devices, before);
}

}  // namespace
}  // namespace tegula::test

extern "C" int MPIX_Query_cuda_support() { return 1; }  // NOLINT(*-identifier-naming)

extern "C" int MPI_Issend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                          MPI_Request* request) {
  cudaPointerAttributes place{};
  if (cudaPointerGetAttributes(&place, buf) == cudaSuccess && place.type == cudaMemoryTypeDevice) {
    static std::list<std::vector<std::byte>> copies;
    MPI_Aint start = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_true_extent(datatype, &start, &extent);
    std::vector<std::byte>& copy = copies.emplace_back(static_cast<std::size_t>(extent));
    EXPECT_EQ(cudaMemcpy(copy.data(), buf, copy.size(), cudaMemcpyDeviceToHost), cudaSuccess);
    buf = copy.data();
    ++tegula::test::sends_from_devices;
  }
  return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}
