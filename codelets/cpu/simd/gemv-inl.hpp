// Matrix-vector products (see `codelets/blas/gemv_settings.hpp`). Included once per instruction set.
//
// They wait for memory, which is fastest with a few columns under way at once.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Storable S>
class MatrixVector {
 public:
  using T = Widened<S>;

  explicit MatrixVector(const GemvSettings& settings) : settings_(settings) {}

  /// y += op(A) x
  void add(Block<const S> a, const T* x, T* y) const { settings_.across ? across(a, x, y) : down(a, x, y); }

  static void run(const GemvSettings& settings, Block<const S> a, Block<const T> x, Block<T> y) {
    const MatrixVector self(settings);
    // Vectors that share a matrix take turns on strips of it that stay in the cache.
    const Index cols = settings.matrix(a, 0).cols;
    const bool shared = settings.each.rows == 0 && x.cols > 1 && !settings.ordered;
    const Index width = shared ? round_up(((Index{1} << 14) / a.rows) + 1, streams) : cols;
    for (Index first = 0; first < cols; first += width) {
      for (Index k = 0; k < x.cols; ++k) {
        if (settings.fresh && first == 0) std::fill_n(&y(0, k), y.rows, T{});
        const Block<const S> strip = settings.matrix(a, k).col_range(first, std::min(width, cols - first));
        self.add(strip, &x(settings.across ? 0 : first, k), &y(settings.across ? first : 0, k));
      }
    }
  }

  /// Vectors give the bits of `FinishEntry`, as long as they fuse their products.
  static void finish(T alpha, Block<const T> sums, T beta, Block<T> y) {
    const FinishEntry<R, T> entry{alpha, beta, beta != T{0}};
    const Index whole = HWY_NATIVE_FMA != 0 && sums.rows == y.rows ? y.rows / lanes * lanes : 0;
    for (Index j = 0; j < y.cols; ++j) {
      for (Index i = 0; i < whole; i += lanes) {
        Pack<T> result = Pack<T>::of(0);
        if (entry.reads_y) result.add_product(Pack<T>::of(beta), load(&y(i, j)));
        result.add_product(Pack<T>::of(alpha), load(&sums(i, j)));
        store(result, &y(i, j));
      }
      for (Index i = whole; i < y.rows; ++i) entry(i, j, sums, y);
    }
  }

 private:
  using R = Real<T>;
  using Tag = typename Pack<T>::Tag;
  static constexpr Index lanes = Pack<T>::lanes;
  static constexpr Index streams = 4;

  [[nodiscard]] bool takes_any_order(Block<const S> a) const { return !settings_.ordered && a.rows >= lanes; }

  void down(Block<const S> a, const T* x, T* y) const {
    if constexpr (lanes > 1 && !Half<S>) {
      if (takes_any_order(a)) return AnyOrder<T>(settings_).down(a, x, y);
    }
    if (!settings_.ordered) return add_columns(a, x, 1, y);
    for (int part = 0; part < ordered_parts; ++part) {
      const Index first = settings_.first_term(part);
      if (first >= a.cols) continue;
      const Index count = (a.cols - first + ordered_parts - 1) / ordered_parts;
      add_columns({&a(0, first), a.rows, count, a.ld * ordered_parts}, x + first, ordered_parts, y + (part * a.rows));
    }
  }

  void across(Block<const S> a, const T* x, T* y) const {
    if constexpr (lanes > 1 && !Half<S>) {
      if (takes_any_order(a)) return AnyOrder<T>(settings_).across(a, x, y);
    }
    Index j = 0;
    for (; !settings_.ordered && j + streams <= a.cols; j += streams)
      multiply_columns<streams>(a.col_range(j, streams), x, y + j);
    for (; j < a.cols; ++j) {
      settings_.ordered ? multiply_in_order(a.col_range(j, 1), x, y + j, a.cols)
                        : multiply_columns<1>(a.col_range(j, 1), x, y + j);
    }
  }

  /// One after another. The entries of x lie `step` apart.
  void add_columns(Block<const S> a, const T* x, Index step, T* y) const {
    Index j = 0;
    for (; j + streams <= a.cols; j += streams) add_columns<streams>(a.col_range(j, streams), x + (j * step), step, y);
    for (; j < a.cols; ++j) add_columns<1>(a.col_range(j, 1), x + (j * step), step, y);
  }

  template <Index Count>
  HWY_INLINE void add_columns(Block<const S> a, const T* x, Index step, T* y) const {
    std::array<T, Count> factors;
    std::array<Pack<T>, Count> packs;
    for (Index j = 0; j < Count; ++j) packs[j] = Pack<T>::of(factors[j] = signed_term(x[j * step]));
    const Index whole = in_vectors(a.rows, lanes);
    for (Index i = 0; i < whole; i += lanes) {
      Pack<T> sum = load(y + i);
      for (Index j = 0; j < Count; ++j) sum.add_product(entries(&a(i, j)), packs[j]);
      store(sum, y + i);
    }
    for (Index i = whole; i < a.rows; ++i) {
      for (Index j = 0; j < Count; ++j) y[i] = plus_term(a(i, j), factors[j], y[i]);
    }
  }

  template <Index Count>
  HWY_INLINE void multiply_columns(Block<const S> a, const T* x, T* y) const {
    std::array<Pack<T>, Count> sums;
    sums.fill(Pack<T>::of(0));
    const Index whole = in_vectors(a.rows, lanes);
    for (Index i = 0; i < whole; i += lanes) {
      const Pack<T> factor = load(x + i);
      for (Index j = 0; j < Count; ++j) sums[j].add_product(entries(&a(i, j)), factor);
    }
    for (Index j = 0; j < Count; ++j) {
      T sum = sums[j].sum();
      for (Index i = whole; i < a.rows; ++i) sum = plus_term(a(i, j), x[i], sum);
      y[j] += signed_term(sum);
    }
  }

  /// The partial sums lie `distance` apart.
  // NOLINTNEXTLINE(readability-non-const-parameter): y is written.
  void multiply_in_order(Block<const S> a, const T* x, T* y, Index distance) const {
    std::array<T, ordered_parts> sums;  // By the number of their first term.
    for (int part = 0; part < ordered_parts; ++part) sums[settings_.first_term(part)] = y[part * distance];
    std::array<Pack<T>, ordered_parts / lanes> packs;
    for (Index l = 0; l < ordered_parts; l += lanes) packs[l / lanes] = load(&sums[l]);
    const Index whole = in_vectors(a.rows, ordered_parts);
    for (Index i = 0; i < whole; i += ordered_parts) {
      for (Index l = 0; l < ordered_parts; l += lanes)
        packs[l / lanes].add_product(entries(&a(i + l, 0)), load(x + i + l));
    }
    for (Index l = 0; l < ordered_parts; l += lanes) store(packs[l / lanes], &sums[l]);
    for (Index i = whole; i < a.rows; ++i) sums[i % ordered_parts] = plus_term(a(i, 0), x[i], sums[i % ordered_parts]);
    for (int part = 0; part < ordered_parts; ++part) y[part * distance] = sums[settings_.first_term(part)];
  }

  /// Vectors that round their products cannot keep the order.
  [[nodiscard]] HWY_INLINE Index in_vectors(Index count, Index step) const {
    return HWY_NATIVE_FMA != 0 || !settings_.ordered ? count / step * step : 0;
  }

  [[nodiscard]] HWY_INLINE T signed_term(T x) const { return settings_.subtract ? -x : x; }

  [[nodiscard]] HWY_INLINE T plus_term(S a, T x, T sum) const {
    return multiply_add<R>(settings_.conjugate ? conjugate(static_cast<T>(a)) : static_cast<T>(a), x, sum);
  }

  [[nodiscard]] HWY_INLINE Pack<T> entries(const S* from) const {
    Pack<T> pack = load(from);
    if constexpr (is_complex<T>) pack.im = hn::Xor(pack.im, hn::Set(Tag(), settings_.conjugate ? R(-0.0) : R(0)));
    return pack;
  }

  template <class Stored>
  HWY_INLINE static Pack<T> load(const Stored* from) {
    Pack<T> pack = Pack<T>::of(0);
    if constexpr (lanes == 1) {  // NOLINT(bugprone-branch-clone): discarded branches look alike.
      pack = Pack<T>::of(static_cast<T>(*from));
    } else if constexpr (Half<Stored>) {
      using Theirs = std::conditional_t<std::same_as<Stored, Float16>, hwy::float16_t, hwy::bfloat16_t>;
      pack.re = hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<Theirs, Tag>(), reinterpret_cast<const Theirs*>(from)));
    } else if constexpr (is_complex<T>) {
      hn::LoadInterleaved2(Tag(), reinterpret_cast<const R*>(from), pack.re, pack.im);
    } else {
      pack.re = hn::LoadU(Tag(), from);
    }
    return pack;
  }

  HWY_INLINE static void store(const Pack<T>& pack, T* to) {
    if constexpr (is_complex<T>) {
      hn::StoreInterleaved2(pack.re, pack.im, Tag(), reinterpret_cast<R*>(to));
    } else {
      hn::StoreU(pack.re, Tag(), to);
    }
  }

  GemvSettings settings_;
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
