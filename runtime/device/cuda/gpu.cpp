#include "runtime/device/gpu.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <tegula/error.hpp>

#include "runtime/device/cuda/cublas.hpp"

namespace tegula::detail {

Gpu::~Gpu() {  // NOLINT(bugprone-exception-escape): where there is a handle, cuBLAS has been loaded.
  free_scratch();
  if (blas_ != nullptr) TEGULA_CUBLAS(cublasDestroy_v2)(blas_);
}

cublasContext* Gpu::blas() {
  if (blas_ != nullptr) return blas_;
  cublasHandle_t made = nullptr;
  check_cublas(TEGULA_CUBLAS(cublasCreate_v2)(&made), "its start");
  blas_ = made;
  check_cublas(TEGULA_CUBLAS(cublasSetStream_v2)(blas_, stream_), "taking a stream");
  return blas_;
}

void* Gpu::scratch(std::size_t bytes) {
  if (bytes > scratch_bytes_) {
    free_scratch();
    const std::size_t roomy = bytes + (bytes / 2);  // Growing stalls the device, so it should be rare.
    check_cuda(cudaMalloc(&scratch_, roomy), "allocating scratch memory");
    scratch_bytes_ = roomy;
  }
  return scratch_;
}

void Gpu::free_scratch() {
  if (scratch_ == nullptr) return;
  cudaStreamSynchronize(stream_);
  cudaFree(std::exchange(scratch_, nullptr));
  scratch_bytes_ = 0;
}

Gpu::Limits limits_of(int device) {
  const auto attribute = [device](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, device), "reading a device's limits");
    return value;
  };
  return {.multiprocessors = attribute(cudaDevAttrMultiProcessorCount),
          .shared_memory = static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
          .tf32 = attribute(cudaDevAttrComputeCapabilityMajor) >= 8,
          .block_threads = attribute(cudaDevAttrMaxThreadsPerBlock),
          .grid_blocks = attribute(cudaDevAttrMaxGridDimX)};
}

void check_cuda(int status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, or the next task would be blamed too.
  throw ResourceError(fmt::format("CUDA failed in {}: {}", what, cudaGetErrorString(static_cast<cudaError_t>(status))));
}

}  // namespace tegula::detail
