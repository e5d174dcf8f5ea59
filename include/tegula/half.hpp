// Numbers of 16 bits, for storage only. They have the layout of CUDA's `__half` and `__nv_bfloat16`.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#include <tegula/types.hpp>

namespace tegula {

/// IEEE binary16: a sign, 5 bits of exponent and 10 of fraction.
struct Float16 {
  std::uint16_t bits = 0;

  constexpr Float16() = default;

  /// Rounds to the nearest, and a tie to even.
  constexpr explicit Float16(float x) {
    const auto all = std::bit_cast<std::uint32_t>(x);
    const std::uint32_t size = all & 0x7fffffffU;
    std::uint32_t rounded = size > 0x7f800000U ? 0x7e00U : 0x7c00U;
    if (size < 0x38800000U) {  // Below 2^-14. The last place of one half is that of a subnormal.
      rounded = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7ffU;
    } else if (size < 0x47800000U) {
      rounded = (size - 0x38000000U + 0xfffU + ((size >> 13U) & 1U)) >> 13U;
    }
    bits = static_cast<std::uint16_t>(((all >> 16U) & 0x8000U) | rounded);
  }

  constexpr explicit operator float() const {
    const std::uint32_t size = bits & 0x7fffU;
    const std::uint32_t rebias = size < 0x7c00U ? 0x38000000U : 0x70000000U;
    const float x = size < 0x400U ? static_cast<float>(size) * 0x1p-24F : std::bit_cast<float>((size << 13U) + rebias);
    return size == bits ? x : -x;
  }
};

/// The upper half of a `float`.
struct BFloat16 {
  std::uint16_t bits = 0;

  constexpr BFloat16() = default;

  /// Rounds to the nearest, and a tie to even.
  constexpr explicit BFloat16(float x) {
    const auto all = std::bit_cast<std::uint32_t>(x);
    const bool is_nan = (all & 0x7fffffffU) > 0x7f800000U;
    bits = static_cast<std::uint16_t>((is_nan ? all | 0x400000U : all + 0x7fffU + ((all >> 16U) & 1U)) >> 16U);
  }

  constexpr explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

template <class T>
concept Half = std::same_as<T, Float16> || std::same_as<T, BFloat16>;

/// What a view can hold. Only `gemv` takes the halves.
template <class T>
concept Storable = Scalar<T> || Half<T>;

/// The type that arithmetic on a `T` is done in.
template <Storable T>
using Widened = std::conditional_t<Half<T>, float, T>;

}  // namespace tegula
