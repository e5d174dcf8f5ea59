// A number of each of several matrices, with the arithmetic of `codelets/small/numbers-inl.hpp`.

template <std::floating_point R>
struct LaneMask {
  hn::Mask<hn::ScalableTag<R>> bits;

  HWY_INLINE LaneMask operator!() const { return {hn::Not(bits)}; }
  HWY_INLINE LaneMask operator&&(LaneMask other) const { return {hn::And(bits, other.bits)}; }
  HWY_INLINE LaneMask operator||(LaneMask other) const { return {hn::Or(bits, other.bits)}; }
};

template <std::floating_point R>
struct Lanes {
  using Lane = R;
  using Tag = hn::ScalableTag<R>;
  static constexpr auto count = static_cast<int>(hn::MaxLanes(Tag()));

  hn::Vec<Tag> all;

  Lanes() = default;
  HWY_INLINE Lanes(hn::Vec<Tag> vector) : all(vector) {}
  template <class X>
    requires std::is_arithmetic_v<X>
  HWY_INLINE Lanes(X x) : all(hn::Set(Tag(), static_cast<R>(x))) {}

  HWY_INLINE Lanes operator-() const { return hn::Neg(all); }
  HWY_INLINE Lanes operator+(Lanes b) const { return hn::Add(all, b.all); }
  HWY_INLINE Lanes operator-(Lanes b) const { return hn::Sub(all, b.all); }
  HWY_INLINE Lanes operator*(Lanes b) const { return hn::Mul(all, b.all); }
  HWY_INLINE Lanes operator/(Lanes b) const { return hn::Div(all, b.all); }
  HWY_INLINE LaneMask<R> operator<(Lanes b) const { return {hn::Lt(all, b.all)}; }
  HWY_INLINE LaneMask<R> operator>(Lanes b) const { return {hn::Gt(all, b.all)}; }
  HWY_INLINE LaneMask<R> operator==(Lanes b) const { return {hn::Eq(all, b.all)}; }

  [[nodiscard]] HWY_INLINE std::array<R, count> each() const {
    std::array<R, count> numbers;
    hn::StoreU(all, Tag(), numbers.data());
    return numbers;
  }
};

template <class R>
HWY_INLINE bool some(LaneMask<R> mask) {
  return !hn::AllFalse(hn::ScalableTag<R>(), mask.bits);
}

template <class R>
HWY_INLINE Lanes<R> choose(LaneMask<R> mask, Lanes<R> yes, Lanes<R> no) {
  return hn::IfThenElse(mask.bits, yes.all, no.all);
}

template <class R>
HWY_INLINE Lanes<R> root(Lanes<R> x) {
  return hn::Sqrt(x.all);
}

template <class R>
HWY_INLINE Lanes<R> magnitude(Lanes<R> x) {
  return hn::Abs(x.all);
}

template <class R>
HWY_INLINE Lanes<R> fused(Lanes<R> a, Lanes<R> b, Lanes<R> c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a.all, b.all, c.all);
#else  // Highway would round twice.
  auto sums = c.each();
  for (int l = 0; l < Lanes<R>::count; ++l) sums[l] = std::fma(a.each()[l], b.each()[l], sums[l]);
  return hn::LoadU(hn::ScalableTag<R>(), sums.data());
#endif
}

template <class R>
HWY_INLINE Lanes<R> larger(Lanes<R> a, Lanes<R> b) {
  return hn::Max(a.all, b.all);
}

template <class R>
HWY_INLINE Lanes<R> smaller(Lanes<R> a, Lanes<R> b) {
  return hn::Min(a.all, b.all);
}

// The last bits of 1 / epsilon + k are the whole number k.

template <class R>
HWY_INLINE Lanes<R> biased_exponent(Lanes<R> x) {
  const hn::ScalableTag<R> d;
  const Lanes<R> base = 1 / std::numeric_limits<R>::epsilon();
  const auto field =
      hn::ShiftRight<std::numeric_limits<R>::digits - 1>(hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), x.all));
  return Lanes<R>(hn::Or(hn::BitCast(d, field), base.all)) - base;
}

template <class R>
HWY_INLINE Lanes<R> two_to(Lanes<R> exponent) {
  using Limits = std::numeric_limits<R>;
  const hn::ScalableTag<R> d;
  const Lanes<R> field = exponent + ((1 / Limits::epsilon()) + (Limits::max_exponent - 1));
  return hn::BitCast(d, hn::ShiftLeft<Limits::digits - 1>(hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), field.all)));
}
