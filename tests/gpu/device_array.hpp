// Device memory of the test's own, as an application would hold it.
#pragma once

#include <cuda_runtime_api.h>

#include "tests/support/dense.hpp"

namespace tegula::test {

/// Skips its tests unless the context has GPUs.
class OnGpus : public testing::Test {
  void SetUp() override {
    if (ctx().gpus() == 0) GTEST_SKIP() << "needs a GPU";
  }
};

/// A pitched column-major array. It is filled on a stream of its own, which nobody waits for.
template <Scalar T>
class DeviceArray {
 public:
  DeviceArray(const Dense& a, int device) : rows_(a.rows), cols_(a.cols), device_(device) {
    EXPECT_EQ(cudaSetDevice(device), cudaSuccess);
    EXPECT_EQ(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), cudaSuccess);
    EXPECT_EQ(cudaMallocPitch(&data_, &pitch_, width(), height()), cudaSuccess);
    EXPECT_EQ(cudaHostAlloc(&staging_, width() * height(), cudaHostAllocPortable), cudaSuccess);
    std::ranges::copy(array_of<T>(a), static_cast<T*>(staging_));
    EXPECT_EQ(cudaMemcpy2DAsync(data_, pitch_, staging_, width(), width(), height(), cudaMemcpyHostToDevice, stream_),
              cudaSuccess);
  }

  ~DeviceArray() {
    cudaSetDevice(device_);
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
    cudaFreeHost(staging_);
    cudaFree(data_);
  }

  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  DeviceArray(DeviceArray&&) = delete;
  DeviceArray& operator=(DeviceArray&&) = delete;

  /// Read as row-major, it is the transpose.
  [[nodiscard]] Shard<T> shard(Layout layout = Layout::column_major) const {
    const bool turned = layout == Layout::row_major;
    return {static_cast<T*>(data_), turned ? cols_ : rows_, turned ? rows_ : cols_,
            static_cast<Index>(pitch_ / sizeof(T)), stream_};
  }

  [[nodiscard]] View<T> view(const Context& context = ctx(), Layout layout = Layout::column_major) const {
    const Shard<T> s = shard(layout);
    return tegula::view(context, s.data, s.rows, s.cols, s.ld, {.layout = layout, .stream = stream_});
  }

  [[nodiscard]] Dense download() const {
    std::vector<T> array(static_cast<std::size_t>(rows_ * cols_));
    EXPECT_EQ(cudaSetDevice(device_), cudaSuccess);
    EXPECT_EQ(cudaMemcpy2D(array.data(), width(), data_, pitch_, width(), height(), cudaMemcpyDeviceToHost),
              cudaSuccess);
    return dense_of(array, rows_, cols_);
  }

 private:
  [[nodiscard]] std::size_t width() const { return static_cast<std::size_t>(rows_) * sizeof(T); }
  [[nodiscard]] std::size_t height() const { return static_cast<std::size_t>(cols_); }

  Index rows_;
  Index cols_;
  int device_;
  void* data_ = nullptr;
  void* staging_ = nullptr;
  std::size_t pitch_ = 0;
  cudaStream_t stream_ = nullptr;
};

}  // namespace tegula::test
