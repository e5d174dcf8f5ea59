// A stream and matrices on the first CUDA device, real or simulated.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <bit>
#include <memory>

#include "runtime/device/gpu.hpp"
#include "tests/codelets/cuda/dense.hpp"

namespace tegula::cuda_test {

using detail::check_cuda;
using detail::Gpu;
using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;

/// A copy of a matrix on the current device, amid padding that must stay as it is.
template <Scalar T>
class OnDevice {
 public:
  OnDevice(Gpu& gpu, const Dense<T>& a) : stream_(gpu.stream()), rows_(a.rows), cols_(a.cols) {
    const Dense<T> all = padded(a);
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, bytes()), "allocating a matrix");
    memory_.reset(static_cast<T*>(memory));
    transfer(memory, all.entries.data(), cudaMemcpyHostToDevice);
  }

  [[nodiscard]] detail::Block<T> block() const { return {memory_.get() + 1, rows_, cols_, ld()}; }

  /// Waits for the stream.
  [[nodiscard]] Dense<T> fetch() const {
    Dense<T> all(ld(), cols_ + 1);
    transfer(all.entries.data(), memory_.get(), cudaMemcpyDeviceToHost);
    EXPECT_EQ(std::ranges::count(all.entries, padding), std::ssize(all.entries) - (rows_ * cols_))
        << "the padding was written";
    return slice(all, 1, 0, rows_, cols_);
  }

 private:
  static constexpr T padding{-7.5e18F};

  [[nodiscard]] Index ld() const { return rows_ + 3; }
  [[nodiscard]] std::size_t bytes() const { return sizeof(T) * static_cast<std::size_t>(ld() * (cols_ + 1)); }

  [[nodiscard]] Dense<T> padded(const Dense<T>& a) const {
    return tabulate<T>(ld(), cols_ + 1,
                       [&](Index i, Index j) { return i >= 1 && i <= rows_ && j < cols_ ? a(i - 1, j) : padding; });
  }

  void transfer(void* to, const void* from, cudaMemcpyKind kind) const {
    check_cuda(cudaMemcpyAsync(to, from, bytes(), kind, stream_), "copying a matrix");
    check_cuda(cudaStreamSynchronize(stream_), "waiting for the stream");
  }

  cudaStream_t stream_;
  Index rows_;
  Index cols_;
  std::unique_ptr<T, cudaError_t (*)(void*)> memory_{nullptr, cudaFree};
};

/// A matrix of indices, given column by column. It travels as doubles with the same bits, and so has their padding.
class IndicesOnDevice {
 public:
  IndicesOnDevice(Gpu& gpu, const std::vector<Index>& entries, Index cols = 1)
      : bits_(gpu, as_doubles(entries, cols)) {}

  [[nodiscard]] detail::Block<Index> block() const {
    const auto [data, rows, cols, ld] = bits_.block();
    return {reinterpret_cast<Index*>(data), rows, cols, ld};
  }

  [[nodiscard]] std::vector<Index> fetch() const {
    const Dense<double> bits = bits_.fetch();
    std::vector<Index> entries(bits.entries.size());
    std::ranges::transform(bits.entries, entries.begin(), [](double x) { return std::bit_cast<Index>(x); });
    return entries;
  }

 private:
  static Dense<double> as_doubles(const std::vector<Index>& entries, Index cols) {
    const Index rows = std::ssize(entries) / cols;
    return tabulate<double>(rows, cols,
                            [&](Index i, Index j) { return std::bit_cast<double>(entries[i + (j * rows)]); });
  }

  OnDevice<double> bits_;
};

/// Skips the test where there is no device.
class DeviceTest : public testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) GTEST_SKIP() << "there is no CUDA device";
    check_cuda(cudaSetDevice(0), "choosing a device");
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
    limit_to(detail::limits_of(0));
  }

  Gpu& gpu() { return *gpu_; }

  /// Has the kernels take the device for a lesser one, so that small problems reach the paths for large ones.
  void limit_to(const Gpu::Limits& limits) { gpu_ = std::make_unique<Gpu>(stream_.get(), limits); }

  template <Scalar T>
  OnDevice<T> upload(const Dense<T>& a) {
    return {gpu(), a};
  }

  /// For a result: every entry is NaN.
  template <Scalar T>
  OnDevice<T> unwritten(Index m, Index n) {
    return upload(Dense<T>(m, n, not_a_number<T>));
  }

 private:
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<Gpu> gpu_;
};

}  // namespace tegula::cuda_test
