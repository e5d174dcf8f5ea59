// Element types for kernels, where `std::complex` is not available.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <limits>

#include "runtime/block.hpp"

namespace tegula::detail::cuda {

/// Laid out as `std::complex<R>`, and aligned so that it moves in one access.
template <class R>
struct alignas(2 * sizeof(R)) Complex {
  R re;
  R im;

  friend __device__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend __device__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend __device__ Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend __device__ Complex operator*(Complex a, R b) { return {a.re * b, a.im * b}; }
  friend __device__ Complex operator/(Complex a, R b) { return {a.re / b, a.im / b}; }
  friend __device__ Complex operator*(Complex a, Complex b) {
    return {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
  }
};

template <class T>
struct ElementTraits {
  using Element = T;
  using Part = T;
};
template <class R>
struct ElementTraits<std::complex<R>> {
  using Element = Complex<R>;
};
template <class R>
struct ElementTraits<Complex<R>> {
  using Part = R;
};

/// What a kernel calls the scalar type T.
template <class T>
using Element = typename ElementTraits<T>::Element;

/// The type of the real part of an element.
template <class E>
using RealPart = typename ElementTraits<E>::Part;

template <class E>
inline constexpr bool has_imaginary_part = !std::same_as<E, RealPart<E>>;

template <Scalar T>
Element<T> for_kernel(T value) {
  if constexpr (is_complex<T>) {
    return {value.real(), value.imag()};
  } else {
    return value;
  }
}

template <Scalar T>
Block<Element<T>> for_kernel(Block<T> a) {
  return {reinterpret_cast<Element<T>*>(a.data), a.rows, a.cols, a.ld};
}

template <Scalar T>
Block<const Element<T>> for_kernel(Block<const T> a) {
  return {reinterpret_cast<const Element<T>*>(a.data), a.rows, a.cols, a.ld};
}

/// A real type drops `im`.
template <class E>
__device__ E from_parts(RealPart<E> re, [[maybe_unused]] RealPart<E> im) {
  if constexpr (has_imaginary_part<E>) {
    return {re, im};
  } else {
    return re;
  }
}

template <class E>
__device__ E from_real(RealPart<E> x) {
  return from_parts<E>(x, 0);
}

template <class E>
__device__ RealPart<E> real(E x) {
  if constexpr (has_imaginary_part<E>) {
    return x.re;
  } else {
    return x;
  }
}

template <class E>
__device__ RealPart<E> imag([[maybe_unused]] E x) {
  if constexpr (has_imaginary_part<E>) {
    return x.im;
  } else {
    return 0;
  }
}

template <class E>
__device__ bool is_zero(E x) {
  return real(x) == 0 && imag(x) == 0;
}

template <class E>
__device__ E conj(E x) {
  if constexpr (has_imaginary_part<E>) x.im = -x.im;
  return x;
}

template <class E>
__device__ RealPart<E> squared_modulus(E x) {
  return real(conj(x) * x);
}

/// 1 / x, where |x|^2 neither overflows nor underflows.
template <class E>
__device__ E reciprocal(E x) {
  if constexpr (has_imaginary_part<E>) {
    return conj(x) / squared_modulus(x);
  } else {
    return 1 / x;
  }
}

/// Divides by one number that is not zero, however large or small. No dividend may be much larger than it.
template <class E>
class Divisor {
 public:
  __device__ explicit Divisor(E value) : value_(value) {}
  [[nodiscard]] __device__ E divide(E x) const { return x / value_; }

 private:
  E value_;
};

/// Both numbers are first multiplied by a power of two that brings the divisor near 1, or at least above epsilon.
template <class R>
class Divisor<Complex<R>> {
 public:
  __device__ explicit Divisor(Complex<R> value) {
    constexpr int reach = std::numeric_limits<R>::max_exponent - 2;  // 2^reach and its reciprocal are normal.
    const int exponent = std::ilogb(std::fmax(std::abs(value.re), std::abs(value.im)));
    scale_ = std::scalbn(R{1}, exponent < -reach ? reach : (exponent > reach ? -reach : -exponent));
    scaled_ = value * scale_;
  }
  [[nodiscard]] __device__ Complex<R> divide(Complex<R> x) const {
    return x * scale_ * conj(scaled_) / squared_modulus(scaled_);
  }

 private:
  R scale_;
  Complex<R> scaled_;
};

}  // namespace tegula::detail::cuda
