// Kernel launches, checked against the device's limits.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

#include "runtime/block.hpp"
#include "tests/sim/streams.hpp"

namespace tegula::sim {

/// Identifies a kernel, whatever its parameters.
using KernelAddress = void (*)();

/// `bind` makes the call that each thread runs. It is called at once, and may fault.
cudaError_t launch_kernel(const cudaLaunchConfig_t& config, KernelAddress kernel, const std::function<Work()>& bind);

cudaError_t set_kernel_attribute(KernelAddress kernel, cudaFuncAttribute attribute, int value);

/// The bytes of a column-major matrix that must lie on the current device, or null if it is empty.
void* matrix_on_device(const void* data, detail::Shape shape, Index ld, std::size_t entry_bytes, std::size_t alignment,
                       const char* what);

// What a kernel gets for an argument. A device address inside any other type is left as it is, and crashes when used.

template <class T>
T as_seen_by_device(T value) {
  return value;
}

template <class T>
detail::Block<T> as_seen_by_device(detail::Block<T> a, const char* what = "a kernel's argument") {
  a.data = static_cast<T*>(matrix_on_device(a.data, {a.rows, a.cols}, a.ld, sizeof(T), alignof(T), what));
  return a;
}

template <class T>
T* as_seen_by_device(T* pointer) {
  return as_seen_by_device(detail::Block<T>{pointer, pointer == nullptr ? 0 : 1, 1, 1}).data;
}

}  // namespace tegula::sim
