// Takes the place of the toolkit's header when a host compiler builds kernels: the part of CUDA C++ that they may use.
#pragma once

#include <cuda_runtime_api.h>

#include <cstring>
#include <tuple>

#include "tests/sim/grid.hpp"
#include "tests/sim/launch.hpp"

// The toolkit already defines the other qualifiers away.
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __shared__
#define __shared__ static_assert(false, "only dynamic shared memory is simulated: use shared_memory<T>()");

inline constexpr const uint3& threadIdx = tegula::sim::position.thread;
inline constexpr const uint3& blockIdx = tegula::sim::position.block;
inline constexpr const dim3& blockDim = tegula::sim::position.block_size;
inline constexpr const dim3& gridDim = tegula::sim::position.grid_size;

inline void* dynamic_shared_memory() { return tegula::sim::position.shared_memory; }

inline void __syncthreads() { tegula::sim::synchronize_block(); }
inline int __syncthreads_or(int vote) { return tegula::sim::any_in_block(vote != 0) ? 1 : 0; }
inline void __syncwarp() { tegula::sim::synchronize_warp(); }

template <class T>
  requires std::is_arithmetic_v<T>
T __shfl_sync(unsigned mask, T value, int lane) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = tegula::sim::shuffle_bits(mask, bits, static_cast<unsigned>(lane));
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lane_bits) {
  return __shfl_sync(mask, value, static_cast<int>(tegula::sim::position.lane) ^ lane_bits);
}

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute attribute, int value) {
  return tegula::sim::set_kernel_attribute(reinterpret_cast<tegula::sim::KernelAddress>(kernel), attribute, value);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  namespace sim = tegula::sim;
  return sim::launch_kernel(*config, reinterpret_cast<sim::KernelAddress>(kernel), [&]() -> sim::Work {
    const std::tuple<Parameters...> bound{sim::as_seen_by_device(static_cast<Parameters>(arguments))...};
    return [kernel, bound] { std::apply(kernel, bound); };
  });
}
