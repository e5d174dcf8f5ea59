// Element types for kernels, where `std::complex` is not available.
#pragma once

#include <cuda_runtime.h>

#include <cmath>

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

template <class E>
__device__ E from_real(RealPart<E> x) {
  if constexpr (has_imaginary_part<E>) {
    return {x, 0};
  } else {
    return x;
  }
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

}  // namespace tegula::detail::cuda
