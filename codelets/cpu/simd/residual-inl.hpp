// Products in doubled precision (see `codelets/residual/doubled.hpp`). Included once per instruction set.
//
// A complex column is taken as it lies, as twice as many reals. What does not fill a vector goes to `DoubledSum`, and
// so does everything where vectors have no fused multiply-add.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <Scalar T>
class DoubledKernel {
 public:
  using R = Real<T>;

  /// Groups of columns are the outer loop, so that A is read once for all right-hand sides.
  static void run(bool adjoint, double least, Block<const R> a, Block<const double> x, Block<const double> x_low,
                  Block<double> sums) {
    const Index whole = HWY_NATIVE_FMA != 0 && lanes >= parts ? a.rows / lanes * lanes : 0;
    if constexpr (HWY_NATIVE_FMA != 0 && lanes >= parts) {
      const DoubledKernel kernel{a.row_range(0, whole), x, x_low, sums, least};
      if (whole > 0) adjoint ? kernel.in_groups<true, 2 / parts>() : kernel.in_groups<false, 8 / parts>();
    }
    for (Index j = 0; j < x.cols && whole < a.rows; ++j) {
      for (Index i = adjoint ? 0 : whole; i < sums.rows; ++i) {
        DoubledSum sum = DoubledSum::load(sums, i, j);
        sum.add_terms(parts, adjoint, a, x, x_low, least, i, j, adjoint ? whole / parts : 0, 1);
        sum.store(sums, i, j);
      }
    }
  }

  Block<const R> a;
  Block<const double> x;
  Block<const double> x_low;
  Block<double> sums;
  double least;

 private:
  using Tag = hn::ScalableTag<double>;
  using Vector = hn::Vec<Tag>;
  static constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Tag()));
  static constexpr Index parts = parts_of<T>;

  /// A `DoubledSum` in each lane.
  struct Sums {
    Vector high;
    Vector low;
    Vector tail;
    Vector size;

    /// One `fma` gives the errors both of the product and of its part in the sum.
    HWY_INLINE void add_product(Vector entries, Vector factor, Vector factor_low, Vector factor_size) {
      const Vector product = hn::MulAdd(entries, factor, hn::Zero(Tag()));
      const Vector sum = hn::Add(high, product);
      const Vector taken = hn::Sub(sum, high);
      low = hn::Add(low, hn::Add(hn::Sub(high, hn::Sub(sum, taken)), hn::MulSub(entries, factor, taken)));
      high = sum;
      tail = hn::MulAdd(entries, factor_low, tail);
      size = hn::MulAdd(hn::Abs(entries), factor_size, size);
    }
  };

  template <class S>
  HWY_INLINE static Vector load(const S* from) {
    if constexpr (std::same_as<S, float>) {
      return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), from));
    } else {
      return hn::LoadU(Tag(), from);
    }
  }

  HWY_INLINE static Vector pairs(double even, double odd) {
    return hn::OddEven(hn::Set(Tag(), odd), hn::Set(Tag(), even));
  }

  [[nodiscard]] HWY_INLINE Vector size_of(Vector factor) const {
    return hn::Add(hn::Abs(factor), hn::Set(Tag(), least));
  }

  template <bool Adjoint, Index Count>
  void in_groups(Index k = 0) const {
    for (; k + Count <= a.cols; k += Count) {
      for (Index j = 0; j < x.cols; ++j) Adjoint ? multiply_columns<Count>(k, j) : add_columns<Count>(k, j);
    }
    if constexpr (Count > 1) in_groups<Adjoint, 1>(k);
  }

  template <Index Count>
  HWY_INLINE void add_columns(Index first, Index j) const {
    std::array<Vector, parts * Count> factors;
    std::array<Vector, parts * Count> lows;
    std::array<Vector, parts * Count> sizes;
    for (Index k = 0; k < parts * Count; ++k) {
      const double sign = k % parts == 1 ? -1 : 1;
      factors[k] = pairs(sign * x((parts * first) + k, j), x((parts * first) + k, j));
      sizes[k] = size_of(factors[k]);
      lows[k] = pairs(sign * x_low((parts * first) + k, j), x_low((parts * first) + k, j));
    }
    const Block<const R> group = a.col_range(first, Count);
    const Block<double> out = sums.col_range(sum_words * j, sum_words);
    for (Index i = 0; i < group.rows; i += lanes) {
      Sums sum{load(&out(i, 0)), load(&out(i, 1)), load(&out(i, 2)), load(&out(i, 3))};
#pragma GCC unroll 8
      for (Index k = 0; k < Count; ++k) {
        const Vector entries = load(&group(i, k));
        sum.add_product(entries, factors[parts * k], lows[parts * k], sizes[parts * k]);
        if constexpr (parts == 2)
          sum.add_product(hn::Reverse2(Tag(), entries), factors[(2 * k) + 1], lows[(2 * k) + 1], sizes[(2 * k) + 1]);
      }
      for (Index word = 0; const Vector& value : {sum.high, sum.low, sum.tail, sum.size})
        hn::StoreU(value, Tag(), &out(i, word++));
    }
  }

  template <Index Count>
  HWY_INLINE void multiply_columns(Index first, Index j) const {
    const Vector zero = hn::Zero(Tag());
    std::array<Sums, parts * Count> all;
    all.fill({zero, zero, zero, zero});
    const Block<const R> group = a.col_range(first, Count);
    for (Index i = 0; i < group.rows; i += lanes) {
      const Vector factor = load(&x(i, j));
      const Vector factor_low = load(&x_low(i, j));
#pragma GCC unroll 2
      for (Index k = 0; k < Count; ++k) {
        const Vector entries = load(&group(i, k));
        all[parts * k].add_product(entries, factor, factor_low, size_of(factor));
        if constexpr (parts == 2)
          all[(2 * k) + 1].add_product(hn::Mul(hn::Reverse2(Tag(), entries), pairs(-1, 1)), factor, factor_low,
                                       size_of(factor));
      }
    }
    for (Index i = parts * first; const Sums& vectors : all) {
      std::array<double, sum_words * lanes> words;
      const Block<double> each{words.data(), lanes, sum_words, lanes};
      for (Index word = 0; const Vector& value : {vectors.high, vectors.low, vectors.tail, vectors.size})
        hn::StoreU(value, Tag(), &each(0, word++));
      DoubledSum sum = DoubledSum::load(sums, i, j);
      for (Index lane = 0; lane < lanes; ++lane) sum.add(DoubledSum::load(each, lane, 0));
      sum.store(sums, i++, j);
    }
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
