// Vectors of entries as they lie in a block, real and imaginary parts side by side. Included once per instruction set.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
struct Entries {
  using R = Real<T>;
  using Tag = hn::ScalableTag<R>;
  using Vector = hn::Vec<Tag>;
  static constexpr Index parts = is_complex<T> ? 2 : 1;
  static constexpr Index lanes = Pack<T>::lanes / parts;
  /// There Highway's masked load and store touch a whole vector, part of which may be unmapped, or another task's.
  static constexpr bool lacks_masks = (HWY_TARGET & TEGULA_NEON) != 0;

  HWY_INLINE static const R* reals(const T* x) { return reinterpret_cast<const R*>(x); }
  HWY_INLINE static R* reals(T* x) { return reinterpret_cast<R*>(x); }

  /// The first lanes of a vector.
  struct Mask {
    hn::Mask<Tag> bits;
    Index reals;
  };

  /// Any count will do.
  HWY_INLINE static Mask first(Index count) {
    const Index kept = std::clamp<Index>(count, 0, lanes) * parts;
    return {hn::FirstN(Tag(), static_cast<std::size_t>(kept)), kept};
  }

  HWY_INLINE static Vector load(const T* from) { return hn::LoadU(Tag(), reals(from)); }
  HWY_INLINE static Vector load(const T* from, const Mask& mask) {
    if constexpr (lacks_masks) return load_first(Tag(), reals(from), mask.reals);
    return hn::MaskedLoad(mask.bits, Tag(), reals(from));
  }
  HWY_INLINE static void store(Vector x, T* to) { hn::StoreU(x, Tag(), reals(to)); }
  HWY_INLINE static void store(Vector x, T* to, const Mask& mask) {
    if constexpr (lacks_masks || HWY_TARGET == HWY_AVX2) return store_first(Tag(), x, reals(to), mask.reals);
    hn::BlendedStore(x, mask.bits, Tag(), reals(to));
  }

  /// In halves, quarters and so on. The other lanes are zero.
  template <class D>
  HWY_INLINE static hn::Vec<D> load_first(D d, const R* from, Index count) {
    constexpr auto all = static_cast<Index>(hn::MaxLanes(D()));
    if (count == all) return hn::LoadU(d, from);
    if constexpr (all > 1) {
      const hn::Half<D> half;
      if (count <= all / 2) return hn::ZeroExtendVector(d, load_first(half, from, count));
      return hn::Combine(d, load_first(half, from + (all / 2), count - (all / 2)), hn::LoadU(half, from));
    }
    return hn::Zero(d);
  }

  /// Likewise. The masked store of AVX2 takes AMD's cores some forty operations.
  template <class D>
  HWY_INLINE static void store_first(D d, hn::Vec<D> x, R* to, Index count) {
    constexpr auto all = static_cast<Index>(hn::MaxLanes(D()));
    if (count == all) return hn::StoreU(x, d, to);
    if constexpr (all > 1) {
      const hn::Half<D> half;
      if (count <= all / 2) return store_first(half, hn::LowerHalf(half, x), to, count);
      hn::StoreU(hn::LowerHalf(half, x), half, to);
      store_first(half, hn::UpperHalf(half, x), to + (all / 2), count - (all / 2));
    }
  }

  /// Calls `body(i)` for each whole vector of a column, and then `body(i, mask)` for what is left.
  HWY_INLINE static void for_each_vector(Index rows, const auto& body) {
    Index i = 0;
    for (; i + lanes <= rows; i += lanes) body(i);
    if (i < rows) body(i, first(rows - i));
  }

  /// The sign bits that negate the real parts, or the imaginary ones.
  HWY_INLINE static Vector signs(bool imaginary) {
    const auto sign = hn::SignBit(Tag());
    return imaginary ? hn::OddEven(sign, hn::Zero(Tag())) : hn::OddEven(hn::Zero(Tag()), sign);
  }

  HWY_INLINE static Vector conjugated(Vector x) { return is_complex<T> ? hn::Xor(x, signs(true)) : x; }

  /// i x, or -i x if the signs are those of the imaginary parts.
  HWY_INLINE static Vector turned(Vector x, Vector sign = signs(false)) {
    return hn::Xor(hn::Reverse2(Tag(), x), sign);
  }

  HWY_INLINE static Vector times(Vector x, T factor) {
    const Vector product = hn::Mul(x, hn::Set(Tag(), std::real(factor)));
    return is_complex<T> ? hn::MulAdd(turned(x), hn::Set(Tag(), std::imag(factor)), product) : product;
  }

  HWY_INLINE static Vector plus_product(Vector sum, Vector x, T factor) {
    sum = hn::MulAdd(x, hn::Set(Tag(), std::real(factor)), sum);
    return is_complex<T> ? hn::MulAdd(turned(x), hn::Set(Tag(), std::imag(factor)), sum) : sum;
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
