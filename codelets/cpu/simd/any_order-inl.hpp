// Matrix-vector products whose terms may be summed in any order. Included once per instruction set.
//
// A complex column is taken as it lies, as twice as many reals, and the parts are sorted out once for each sum. Columns
// fill at least a vector, so their first and last may overlap the others, which are aligned: a load across two lines
// of the cache costs a third more. No sum depends on where a column lies.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class AnyOrder {
 public:
  explicit AnyOrder(const GemvSettings& settings)
      : sign_(settings.subtract ? -1 : 1), turn_(settings.conjugate ? -1 : 1) {}

  /// y += A x
  void down(Block<const T> a, const T* x, T* y) const {
    in_groups(a, [&]<Index Count>(Block<const R> group, Index first, Index step)
                     HWY_ATTR { add_columns<Count>(group, x + first, step, y); });
  }

  /// y += A^T x
  void across(Block<const T> a, const T* x, T* y) const {
    in_groups(a, [&]<Index Count>(Block<const R> group, Index first, Index step)
                     HWY_ATTR { multiply_columns<Count>(group, x, y + first, step); });
  }

 private:
  using R = Real<T>;
  using Tag = typename Pack<R>::Tag;
  using Vector = hn::Vec<Tag>;
  static constexpr Index lanes = Pack<R>::lanes;
  static constexpr Index parts = is_complex<T> ? 2 : 1;
  static constexpr Index streams = 8 / parts;

  /// Columns that lie a vector's entries apart are aligned alike, whatever the leading dimension.
  HWY_INLINE static void in_groups(Block<const T> a, const auto& visit) {
    const auto take = [&]<Index Count>(Index first, Index step) HWY_ATTR {
      visit.template operator()<Count>(
          {reinterpret_cast<const R*>(&a(0, first)), parts * a.rows, Count, parts * step * a.ld}, first, step);
    };
    Index j = 0;
    for (const Index step : {lanes / parts, Index{1}}) {
      for (; j + (streams * step) <= a.cols; j += streams * step) {
        for (Index k = 0; k < step; ++k) take.template operator()<streams>(j + k, step);
      }
    }
    for (; j < a.cols; ++j) take.template operator()<1>(j, 1);
  }

  /// The reals before the first aligned vector of a column, if that is long enough to gain by it.
  HWY_INLINE static Index head_of(Block<const R> a) {
    const auto place = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(a.data) % sizeof(Vector) / sizeof(T));
    return a.rows >= 16 * lanes ? parts * place : 0;
  }

  HWY_INLINE static Vector load(const R* from) { return hn::LoadU(Tag(), from); }
  HWY_INLINE static Vector load(const R* from, hn::Mask<Tag> wanted) { return hn::IfThenElseZero(wanted, load(from)); }

  HWY_INLINE static Vector pairs(R even, R odd) { return hn::OddEven(hn::Set(Tag(), odd), hn::Set(Tag(), even)); }

  template <Index Count>
  HWY_INLINE void add_columns(Block<const R> a, const T* x, Index step, T* y) const {
    const Tag d;
    R* const out = reinterpret_cast<R*>(y);
    std::array<Pack<T>, Count> factors;
    for (Index j = 0; j < Count; ++j) {
      const T factor = sign_ * x[j * step];
      factors[j] = {pairs(std::real(factor), (is_complex<T> ? turn_ : 1) * std::real(factor)),
                    pairs(std::imag(factor), -turn_ * std::imag(factor))};
    }
    const auto sum_at = [&](Index i) HWY_ATTR __attribute__((always_inline)) {
      Vector sum = load(out + i);
      Vector crossed = hn::Zero(d);  // NOLINT(misc-const-correctness): complex types change it.
#pragma GCC unroll 8
      for (Index j = 0; j < Count; ++j) {
        const Vector entries = load(&a(i, j));
        sum = hn::MulAdd(entries, factors[j].re, sum);
        if constexpr (is_complex<T>) crossed = hn::MulAdd(entries, factors[j].im, crossed);
      }
      return is_complex<T> ? hn::Add(sum, hn::Reverse2(d, crossed)) : sum;
    };
    const Index last = a.rows - lanes;
    const Index head = head_of(a);
    const Vector start = head > 0 ? sum_at(0) : hn::Zero(d);
    const Vector end = sum_at(last);
    for (Index i = head; i < last; i += lanes) hn::StoreU(sum_at(i), d, out + i);
    if (head > 0) hn::StoreU(start, d, out);
    hn::StoreU(end, d, out + last);
  }

  /// Rows that are a multiple of `lanes` apart go to the same sum, so the sums turn where two vectors overlap.
  template <Index Count>
  HWY_INLINE void multiply_columns(Block<const R> a, const T* x, T* y, Index step) const {
    const Tag d;
    const R* const in = reinterpret_cast<const R*>(x);
    std::array<Pack<T>, Count> sums;
    sums.fill(Pack<T>::of(0));
    const auto add = [&](Index i, auto... wanted) HWY_ATTR __attribute__((always_inline)) {
      const Vector factor = load(in + i, wanted...);
#pragma GCC unroll 8
      for (Index j = 0; j < Count; ++j) {
        const Vector entries = load(&a(i, j), wanted...);
        sums[j].re = hn::MulAdd(entries, factor, sums[j].re);
        if constexpr (is_complex<T>) sums[j].im = hn::MulAdd(entries, hn::Reverse2(d, factor), sums[j].im);
      }
    };
    const auto advance = [&](Index rows) HWY_ATTR __attribute__((always_inline)) {
      const hn::RebindToSigned<Tag> di;
      const auto from = hn::IndicesFromVec(d, hn::And(hn::Iota(di, rows), hn::Set(di, lanes - 1)));
#pragma GCC unroll 8
      for (Pack<T>& sum : sums) sum = {hn::TableLookupLanes(sum.re, from), hn::TableLookupLanes(sum.im, from)};
    };
    const Index last = a.rows - lanes;
    Index i = head_of(a);
    if (i > 0) {
      add(0, hn::FirstN(d, static_cast<std::size_t>(i)));
      advance(i);
    }
    for (; i < last; i += lanes) add(i);
    advance(last + lanes - i);
    add(last, hn::Not(hn::FirstN(d, static_cast<std::size_t>(i - last))));
#pragma GCC unroll 8
    for (Index j = 0; j < Count; ++j) {
      if constexpr (is_complex<T>)
        sums[j] = {hn::Mul(sums[j].re, pairs(1, -turn_)), hn::Mul(sums[j].im, pairs(1, turn_))};
      y[j * step] += sign_ * sums[j].sum();
    }
  }

  R sign_;
  R turn_;  ///< The sign of the imaginary parts of A.
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
