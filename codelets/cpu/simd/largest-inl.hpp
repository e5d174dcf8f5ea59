// The largest absolute values, at the speed of memory. Included once per instruction set.
//
// A maximum might drop a NaN, so each value is also multiplied by zero, which gives NaN exactly if it is not finite.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// A core reads this many places at once half as fast again as it reads one.
inline constexpr Index streams = 4;

template <std::floating_point R>
R largest(const R* values, Index count) {
  constexpr Index lanes = Pack<R>::lanes;
  if (count < lanes) {
    R result = 0;
    for (Index i = 0; i < count; ++i) result = std::max(result, std::abs(values[i])) + (values[i] * 0);
    return result;
  }
  const hn::ScalableTag<R> d;
  const Index length = count / (streams * lanes) * lanes;
  std::array<Pack<R>, streams> most{};
  std::array<Pack<R>, streams> poison{};
  const auto raise = [&](Index k, Index i) HWY_ATTR {
    const auto x = hn::LoadU(d, values + i);
    most[k].re = hn::Max(most[k].re, hn::Abs(x));
    poison[k].re = hn::MulAdd(x, hn::Zero(d), poison[k].re);
  };
  for (Index i = 0; i < length; i += lanes) {
#pragma GCC unroll 4
    for (Index k = 0; k < streams; ++k) raise(k, (k * length) + i);
  }
  // The last vector may overlap the one before.
  for (Index i = streams * length; i < count; i += lanes) raise(0, std::min(i, count - lanes));
  const auto all = hn::Max(hn::Max(most[0].re, most[1].re), hn::Max(most[2].re, most[3].re));
  return hn::GetLane(hn::MaxOfLanes(d, all)) + poison[0].plus(poison[1]).plus(poison[2].plus(poison[3])).sum();
}

template <std::floating_point R>
void largest_of_rows(Block<const R> a, R* most) {
  constexpr Index lanes = Pack<R>::lanes;
  std::fill_n(most, a.rows, R{0});
  for (Index j = 0; j < a.cols; j += streams) {
    std::array<const R*, streams> columns;
    for (Index k = 0; k < streams; ++k) columns[k] = &a(0, std::min(j + k, a.cols - 1));
    const auto raise = [&](auto d, Index i) HWY_ATTR {
      auto size = hn::LoadU(d, most + i);
      auto poison = hn::Mul(size, hn::Zero(d));
      for (const R* column : columns) {
        const auto x = hn::LoadU(d, column + i);
        size = hn::Max(size, hn::Abs(x));
        poison = hn::MulAdd(x, hn::Zero(d), poison);
      }
      hn::StoreU(hn::Add(size, poison), d, most + i);
    };
    Index i = 0;
    for (; i + lanes <= a.rows; i += lanes) raise(hn::ScalableTag<R>(), i);
    for (; i < a.rows; ++i) raise(hn::CappedTag<R, 1>(), i);
  }
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
