// Arithmetic without branches. Vectors of numbers have the first few functions too.

TEGULA_DEVICE inline bool some(bool mask) { return mask; }

template <std::floating_point R>
TEGULA_DEVICE R choose(bool mask, R yes, R no) {
  return mask ? yes : no;
}

template <std::floating_point R>
TEGULA_DEVICE R root(R x) {
  return std::sqrt(x);
}

template <std::floating_point R>
TEGULA_DEVICE R magnitude(R x) {
  return std::fabs(x);
}

/// a b + c, rounded once.
template <std::floating_point R>
TEGULA_DEVICE R fused(R a, R b, R c) {
  return std::fma(a, b, c);
}

/// Neither may be NaN.
template <std::floating_point R>
TEGULA_DEVICE R larger(R a, R b) {
  return a > b ? a : b;
}

template <std::floating_point R>
TEGULA_DEVICE R smaller(R a, R b) {
  return a > b ? b : a;
}

template <class N>
struct Format : Format<typename N::Lane> {};

template <std::floating_point R>
struct Format<R> {
  using Lane = R;
  using Bits = std::conditional_t<sizeof(R) == 4, std::int32_t, std::int64_t>;
  static constexpr int fraction = std::numeric_limits<R>::digits - 1;
  static constexpr int top = std::numeric_limits<R>::max_exponent - 1;  ///< The largest exponent, and their bias.
  static constexpr R epsilon = std::numeric_limits<R>::epsilon();
  static constexpr R least = std::numeric_limits<R>::min();
  static constexpr R infinity = std::numeric_limits<R>::infinity();
  static constexpr R nan = std::numeric_limits<R>::quiet_NaN();
  /// A sum of squares above this has lost nothing that matters to underflow.
  static constexpr R least_square = least / epsilon / epsilon;
  /// The exponent of zero: below any sum of true ones.
  static constexpr R bottom = -1e5;
};

/// The exponent field of a number that is not negative.
template <std::floating_point R>
TEGULA_DEVICE R biased_exponent(R x) {
  typename Format<R>::Bits bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  return static_cast<R>(static_cast<int>(bits >> Format<R>::fraction));
}

/// For a whole exponent of a normal number.
template <std::floating_point R>
TEGULA_DEVICE R two_to(R exponent) {
  const auto bits = typename Format<R>::Bits{static_cast<int>(exponent) + Format<R>::top} << Format<R>::fraction;
  R x = 0;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

template <class Mask, class N>
TEGULA_DEVICE Complex<N> choose(Mask mask, Complex<N> yes, Complex<N> no) {
  return {choose(mask, yes.re, no.re), choose(mask, yes.im, no.im)};
}

/// LAPACK's cheap modulus, |re| + |im|.
template <class V>
TEGULA_DEVICE RealPart<V> abs1(V x) {
  if constexpr (has_imaginary_part<V>) {
    return magnitude(x.re) + magnitude(x.im);
  } else {
    return magnitude(x);
  }
}

/// That of the larger part. It is above `Format::top` for NaN and infinity.
template <class V>
TEGULA_DEVICE RealPart<V> exponent_of(V x) {
  using F = Format<RealPart<V>>;
  if constexpr (has_imaginary_part<V>) {
    return larger(exponent_of(x.re), exponent_of(x.im));
  } else {
    const V size = magnitude(x);
    const V lift = choose(size < V(F::least), V(F::fraction), V(0));
    return choose(size == V(0), V(F::bottom), biased_exponent(magnitude(size * two_to(lift))) - lift - V(F::top));
  }
}

/// Multiplies by a power of two that may itself be out of range.
template <class N>
class Shift {
 public:
  TEGULA_DEVICE explicit Shift(N exponent)
      : first_(two_to(in_range(exponent - in_range(exponent)))), second_(two_to(in_range(exponent))) {}

  template <class V>
  TEGULA_DEVICE V operator()(V x) const {
    return x * first_ * second_;
  }

 private:
  TEGULA_DEVICE static N in_range(N exponent) {
    return larger(smaller(exponent, N(Format<N>::top - 1)), N(1 - Format<N>::top));
  }

  N first_;
  N second_;
};

/// Makes a sum a maximum.
template <class N>
struct Largest {
  N value;

  TEGULA_DEVICE Largest operator+(Largest other) const { return {larger(value, other.value)}; }
};
