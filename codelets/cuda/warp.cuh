// Exchanges and sums within a warp. All 32 lanes must call them together. The order of every sum is fixed.
#pragma once

#include "codelets/cuda/arithmetic.cuh"

namespace tegula::detail::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffff;

/// The `value` of the lane whose number differs from this one's in `bits`.
template <class E>
__device__ E from_partner(E value, int bits) {
  if constexpr (has_imaginary_part<E>) {
    return {from_partner(value.re, bits), from_partner(value.im, bits)};
  } else {
    return __shfl_xor_sync(all_lanes, value, bits);
  }
}

template <class E>
__device__ E from_lane(E value, int lane) {
  if constexpr (has_imaginary_part<E>) {
    return {from_lane(value.re, lane), from_lane(value.im, lane)};
  } else {
    return __shfl_sync(all_lanes, value, lane);
  }
}

/// The sum of `value` over the lanes that equal this one modulo `Period`.
template <int Period, class E>
__device__ E sum_periodic(E value) {
#pragma unroll
  for (int bits = Period; bits < warp_size; bits *= 2) value = value + from_partner(value, bits);
  return value;
}

/// Sums each of `Count` values over the warp, and gives a lane the sum with its own number modulo `Count`.
/// In each round a lane hands half of its values to a partner, so 32 sums take 31 shuffles rather than 160.
template <int Count, int Left = Count, class E>
__device__ __forceinline__ E sum_each(E (&values)[Count], int lane) {
  if constexpr (Left == 1) {
    return sum_periodic<Count>(values[0]);
  } else {
    constexpr int half = Left / 2;
    const bool keeps_upper = (lane & half) != 0;
#pragma unroll
    for (int k = 0; k < half; ++k) {
      const E lower = values[k];
      const E upper = values[k + half];
      values[k] = (keeps_upper ? upper : lower) + from_partner(keeps_upper ? lower : upper, half);
    }
    return sum_each<Count, half>(values, lane);
  }
}

}  // namespace tegula::detail::cuda
