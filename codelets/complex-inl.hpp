// Element types for kernels, where `std::complex` is not available: on a device, or with vectors for numbers. Included
// within the namespace of each instruction set.

/// Laid out as `std::complex<R>`, and aligned so that it moves in one access.
template <class R>
struct alignas(sizeof(R) <= sizeof(double) ? 2 * sizeof(R) : sizeof(R)) Complex {
  R re;
  R im;

  TEGULA_DEVICE Complex operator+(Complex b) const { return {re + b.re, im + b.im}; }
  TEGULA_DEVICE Complex operator-(Complex b) const { return {re - b.re, im - b.im}; }
  TEGULA_DEVICE Complex operator-() const { return {-re, -im}; }
  TEGULA_DEVICE Complex operator*(R b) const { return {re * b, im * b}; }
  TEGULA_DEVICE Complex operator/(R b) const { return {re / b, im / b}; }
  TEGULA_DEVICE Complex operator*(Complex b) const { return {(re * b.re) - (im * b.im), (re * b.im) + (im * b.re)}; }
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

/// A real type drops `im`.
template <class E>
TEGULA_DEVICE E from_parts(RealPart<E> re, [[maybe_unused]] RealPart<E> im) {
  if constexpr (has_imaginary_part<E>) {
    return {re, im};
  } else {
    return re;
  }
}

template <class E>
TEGULA_DEVICE E from_real(RealPart<E> x) {
  return from_parts<E>(x, 0);
}

template <class E>
TEGULA_DEVICE RealPart<E> real(E x) {
  if constexpr (has_imaginary_part<E>) {
    return x.re;
  } else {
    return x;
  }
}

template <class E>
TEGULA_DEVICE RealPart<E> imag([[maybe_unused]] E x) {
  if constexpr (has_imaginary_part<E>) {
    return x.im;
  } else {
    return 0;
  }
}

template <class E>
TEGULA_DEVICE bool is_zero(E x) {
  return real(x) == 0 && imag(x) == 0;
}

template <class E>
TEGULA_DEVICE E conj(E x) {
  if constexpr (has_imaginary_part<E>) x.im = -x.im;
  return x;
}

template <class E>
TEGULA_DEVICE RealPart<E> squared_modulus(E x) {
  return real(conj(x) * x);
}

/// 1 / x, where |x|^2 neither overflows nor underflows.
template <class E>
TEGULA_DEVICE E reciprocal(E x) {
  if constexpr (has_imaginary_part<E>) {
    return conj(x) / squared_modulus(x);
  } else {
    return E(1) / x;
  }
}
