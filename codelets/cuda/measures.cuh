// Running sizes of a line. Each starts empty, takes entries or another of its kind, and keeps a NaN once it has one.
#pragma once

#include "codelets/cuda/warp.cuh"

namespace tegula::detail::cuda {

template <class E>
__device__ double modulus(E x) {
  if constexpr (has_imaginary_part<E>) {
    if (std::isnan(x.re) || std::isnan(x.im)) return x.re + x.im;  // hypot(Inf, NaN) is Inf.
    return std::hypot(static_cast<double>(x.re), static_cast<double>(x.im));
  } else {
    return std::fabs(x);
  }
}

/// The largest modulus of the entries, or with `OfParts` that of their real and imaginary parts.
template <bool OfParts>
struct Largest {
  double largest = 0;

  template <class E>
  __device__ void take(E x) {
    if constexpr (OfParts && has_imaginary_part<E>) {
      take(x.re);
      take(x.im);
    } else {
      take(Largest{modulus(x)});
    }
  }
  __device__ void take(Largest other) {
    if (other.largest > largest || std::isnan(other.largest)) largest = other.largest;
  }
  [[nodiscard]] __device__ Largest of_partner(int bits) const { return {from_partner(largest, bits)}; }
  [[nodiscard]] __device__ double value() const { return largest; }
};

struct SumOfModuli {
  double sum = 0;

  template <class E>
  __device__ void take(E x) {
    sum += modulus(x);
  }
  __device__ void take(SumOfModuli other) { sum += other.sum; }
  [[nodiscard]] __device__ SumOfModuli of_partner(int bits) const { return {from_partner(sum, bits)}; }
  [[nodiscard]] __device__ double value() const { return sum; }
};

/// The 2-norm in one pass, by Blue's method: squares are summed in three ranges, each under a scale of its own.
struct EuclideanNorm {
  static constexpr double medium_from = 0x1p-480;
  static constexpr double medium_to = 0x1p480;
  static constexpr double up = 0x1p600;
  static constexpr double down = 0x1p-600;

  double small = 0;
  double medium = 0;  ///< NaN lands here.
  double large = 0;

  template <class E>
  __device__ void take(E x) {
    if constexpr (has_imaginary_part<E>) {
      take(x.re);
      take(x.im);
    } else {
      const double size = std::fabs(x);
      if (size > medium_to) {
        large += squared_modulus(size * down);
      } else if (size < medium_from) {
        small += squared_modulus(size * up);
      } else {
        medium += size * size;
      }
    }
  }
  __device__ void take(EuclideanNorm other) {
    small += other.small;
    medium += other.medium;
    large += other.large;
  }
  [[nodiscard]] __device__ EuclideanNorm of_partner(int bits) const {
    return {from_partner(small, bits), from_partner(medium, bits), from_partner(large, bits)};
  }
  [[nodiscard]] __device__ double value() const {
    if (large > 0) return std::sqrt(large + (medium * down * down)) * up;
    if (medium == 0) return std::sqrt(small) * down;
    return std::sqrt(medium + (small * down * down));
  }
};

}  // namespace tegula::detail::cuda
