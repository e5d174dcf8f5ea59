// What all typed code shares.
#pragma once

#include <cmath>

#include <tegula/types.hpp>

/// Expands `each(T)` for the four scalar types, for explicit instantiation.
#ifndef __clang_analyzer__
#define TEGULA_FOR_EACH_SCALAR(each) each(float) each(double) each(std::complex<float>) each(std::complex<double>)
#else  // Both precisions and both kinds are enough for the lint, whose time goes with the instantiations.
#define TEGULA_FOR_EACH_SCALAR(each) each(double) each(std::complex<float>)
#endif

namespace tegula::detail {

/// The type of the same kind in single precision.
template <Scalar T>
using Single = std::conditional_t<is_complex<T>, std::complex<float>, float>;

/// A real type drops the imaginary part.
template <Scalar T>
T from_parts(Real<T> re, [[maybe_unused]] Real<T> im) {
  if constexpr (is_complex<T>) {
    return {re, im};
  } else {
    return re;
  }
}

template <Scalar T>
T conjugate(T x) {
  if constexpr (is_complex<T>) return std::conj(x);
  return x;
}

template <Scalar T>
bool is_finite(T x) {
  return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
}

/// Real floating-point operations in one multiply-add.
template <Scalar T>
inline constexpr double fma_flops = is_complex<T> ? 8 : 2;

}  // namespace tegula::detail
