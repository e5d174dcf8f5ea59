// Matrix-vector products whose terms may be summed in any order. Included once per instruction set.
//
// A complex column is taken as it lies, as twice as many reals, and the parts are sorted out once for each sum. Columns
// fill at least a vector, so their last may overlap the one before it.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class AnyOrder {
 public:
  explicit AnyOrder(const GemvPlan& plan) : sign_(plan.subtract ? -1 : 1), turn_(plan.conjugate ? -1 : 1) {}

  /// y += A x
  void down(Block<const T> a, const T* x, T* y) const {
    Index j = 0;
    for (; j + streams <= a.cols; j += streams) add_columns<streams>(reals(a.col_range(j, streams)), x + j, y);
    for (; j < a.cols; ++j) add_columns<1>(reals(a.col_range(j, 1)), x + j, y);
  }

  /// y += A^T x
  void across(Block<const T> a, const T* x, T* y) const {
    Index j = 0;
    for (; j + streams <= a.cols; j += streams) multiply_columns<streams>(reals(a.col_range(j, streams)), x, y + j);
    for (; j < a.cols; ++j) multiply_columns<1>(reals(a.col_range(j, 1)), x, y + j);
  }

 private:
  using R = Real<T>;
  using Tag = typename Pack<R>::Tag;
  using Vector = hn::Vec<Tag>;
  static constexpr Index lanes = Pack<R>::lanes;
  static constexpr Index parts = is_complex<T> ? 2 : 1;
  static constexpr Index streams = 8 / parts;

  static Block<const R> reals(Block<const T> a) {
    return {reinterpret_cast<const R*>(a.data), parts * a.rows, a.cols, parts * a.ld};
  }

  HWY_INLINE static Vector pairs(R even, R odd) { return hn::OddEven(hn::Set(Tag(), odd), hn::Set(Tag(), even)); }

  template <Index Count>
  HWY_INLINE void add_columns(Block<const R> a, const T* x, T* y) const {
    const Tag d;
    R* const out = reinterpret_cast<R*>(y);
    std::array<Pack<T>, Count> factors;
    for (Index j = 0; j < Count; ++j) {
      const T factor = sign_ * x[j];
      factors[j] = {pairs(std::real(factor), (is_complex<T> ? turn_ : 1) * std::real(factor)),
                    pairs(std::imag(factor), -turn_ * std::imag(factor))};
    }
    const auto sum_at = [&](Index i) HWY_ATTR __attribute__((always_inline)) {
      Vector sum = hn::LoadU(d, out + i);
      Vector crossed = hn::Zero(d);  // NOLINT(misc-const-correctness): complex types change it.
#pragma GCC unroll 8
      for (Index j = 0; j < Count; ++j) {
        const Vector entries = hn::LoadU(d, &a(i, j));
        sum = hn::MulAdd(entries, factors[j].re, sum);
        if constexpr (is_complex<T>) crossed = hn::MulAdd(entries, factors[j].im, crossed);
      }
      return is_complex<T> ? hn::Add(sum, hn::Reverse2(d, crossed)) : sum;
    };
    const Index last = a.rows - lanes;
    const Vector end = sum_at(last);
    for (Index i = 0; i < last; i += lanes) hn::StoreU(sum_at(i), d, out + i);
    hn::StoreU(end, d, out + last);
  }

  template <Index Count>
  HWY_INLINE void multiply_columns(Block<const R> a, const T* x, T* y) const {
    const Tag d;
    const R* const in = reinterpret_cast<const R*>(x);
    std::array<Pack<T>, Count> sums;
    sums.fill(Pack<T>::of(0));
    const auto add = [&](Index i, Vector factor) HWY_ATTR __attribute__((always_inline)) {
#pragma GCC unroll 8
      for (Index j = 0; j < Count; ++j) {
        const Vector entries = hn::LoadU(d, &a(i, j));
        sums[j].re = hn::MulAdd(entries, factor, sums[j].re);
        if constexpr (is_complex<T>) sums[j].im = hn::MulAdd(entries, hn::Reverse2(d, factor), sums[j].im);
      }
    };
    const Index last = a.rows - lanes;
    Index i = 0;
    for (; i < last; i += lanes) add(i, hn::LoadU(d, in + i));
    add(last, hn::IfThenZeroElse(hn::FirstN(d, static_cast<std::size_t>(i - last)), hn::LoadU(d, in + last)));
#pragma GCC unroll 8
    for (Index j = 0; j < Count; ++j) {
      if constexpr (is_complex<T>)
        sums[j] = {hn::Mul(sums[j].re, pairs(1, -turn_)), hn::Mul(sums[j].im, pairs(1, turn_))};
      y[j] += sign_ * sums[j].sum();
    }
  }

  R sign_;
  R turn_;  ///< The sign of the imaginary parts of A.
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
