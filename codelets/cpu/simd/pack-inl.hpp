// Vectors of scalars, and the columns that they are loaded from. Included once per instruction set.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// a b + c. Spelled out for AVX2, since GCC would reorder an unrolled loop of these until it runs out of registers.
template <std::floating_point R, class Vector>
HWY_INLINE Vector fused(Vector a, Vector b, Vector c) {
#if HWY_TARGET == HWY_AVX2
  auto sum = c.raw;
  if constexpr (std::same_as<R, float>) asm volatile("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(a.raw), "x"(b.raw));
  if constexpr (std::same_as<R, double>) asm volatile("vfmadd231pd %2, %1, %0" : "+x"(sum) : "x"(a.raw), "x"(b.raw));
  return {sum};
#else
  return hn::MulAdd(a, b, c);
#endif
}

/// By halves, so that the sum is the same for any rotation of the lanes. Highway's own order changes with its version.
template <class Tag, class Vector>
HWY_INLINE auto sum_of_lanes(Tag /*tag*/, Vector x) {
  if constexpr (hn::MaxLanes(Tag()) == 1) {
    return hn::GetLane(x);
  } else {
    const hn::Half<Tag> half;
    return sum_of_lanes(half, hn::Add(LowerHalf(half, x), UpperHalf(half, x)));
  }
}

/// One vector of consecutive entries of a column. A real one leaves `im` unused.
template <Scalar T>
struct Pack {
  using R = Real<T>;
  using Tag = hn::ScalableTag<R>;
  static constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Tag()));

#if HWY_ARCH_ARM  // `Pack{}` is zero, but Highway's vectors for NEON have a constructor that leaves them as they are.
  hn::Vec<Tag> re = hn::Zero(Tag());
  hn::Vec<Tag> im = hn::Zero(Tag());
#else
  hn::Vec<Tag> re;
  hn::Vec<Tag> im;
#endif

  HWY_INLINE static Pack of(T x) { return {hn::Set(Tag(), std::real(x)), hn::Set(Tag(), std::imag(x))}; }

  [[nodiscard]] HWY_INLINE Pack times(const Pack& b) const {
    if constexpr (!is_complex<T>) return {hn::Mul(re, b.re), im};
    return {hn::NegMulAdd(im, b.im, hn::Mul(re, b.re)), hn::MulAdd(im, b.re, hn::Mul(re, b.im))};
  }

  [[nodiscard]] HWY_INLINE Pack times(hn::Vec<Tag> b) const {
    return {hn::Mul(re, b), is_complex<T> ? hn::Mul(im, b) : im};
  }

  /// this += conj(a) b
  HWY_INLINE void add_conjugate_product(const Pack& a, const Pack& b) {
    re = hn::MulAdd(a.re, b.re, re);
    if constexpr (is_complex<T>) {
      re = hn::MulAdd(a.im, b.im, re);
      im = hn::NegMulAdd(a.im, b.re, hn::MulAdd(a.re, b.im, im));
    }
  }

  [[nodiscard]] HWY_INLINE Pack plus(const Pack& b) const {
    return {hn::Add(re, b.re), is_complex<T> ? hn::Add(im, b.im) : im};
  }
  [[nodiscard]] HWY_INLINE Pack minus(const Pack& b) const {
    return {hn::Sub(re, b.re), is_complex<T> ? hn::Sub(im, b.im) : im};
  }

  /// this += a b
  HWY_INLINE void add_product(const Pack& a, const Pack& b) {
    re = hn::MulAdd(a.re, b.re, re);
    if constexpr (is_complex<T>) {
      re = hn::NegMulAdd(a.im, b.im, re);
      im = hn::MulAdd(a.im, b.re, hn::MulAdd(a.re, b.im, im));
    }
  }

  /// One of the two above, for loops that are unrolled and need every register.
  template <bool Conjugate>
  HWY_INLINE void accumulate(const Pack& a, const Pack& b) {
    if constexpr (is_complex<T>) {
      Conjugate ? add_conjugate_product(a, b) : add_product(a, b);
    } else {
      re = fused<R>(a.re, b.re, re);
    }
  }

  /// this -= a b
  HWY_INLINE void subtract_product(const Pack& a, const Pack& b) {
    re = hn::NegMulAdd(a.re, b.re, re);
    if constexpr (is_complex<T>) {
      re = hn::MulAdd(a.im, b.im, re);
      im = hn::NegMulAdd(a.im, b.re, hn::NegMulAdd(a.re, b.im, im));
    }
  }

  [[nodiscard]] HWY_INLINE T sum() const {
    if constexpr (is_complex<T>) {
      return {sum_of_lanes(Tag(), re), sum_of_lanes(Tag(), im)};
    } else {
      return sum_of_lanes(Tag(), re);
    }
  }
};

/// A corner of a column-major working copy. A complex column is its real parts, then its imaginary parts. The entries
/// past the last row and column are zeros, as far as any kernel reaches, so no kernel has a ragged edge.
template <Scalar T>
struct PaddedBlock {
  using R = Real<T>;
  static constexpr Index planes = is_complex<T> ? 2 : 1;

  R* data;
  Index rows;
  Index plane;  ///< The distance from one plane to the next.
  Index top =
      0;  ///< Loops start here, in zeros above the first row, if that aligns their vectors. No sum changes by it.

  [[nodiscard]] HWY_INLINE R* at(Index i, Index j) const { return data + i + (j * planes * plane); }
  [[nodiscard]] HWY_INLINE PaddedBlock from(Index i, Index j) const { return {at(i, j), rows - i, plane, top}; }

  [[nodiscard]] HWY_INLINE T get(Index i, Index j) const {
    if constexpr (is_complex<T>) {
      return {*at(i, j), at(i, j)[plane]};
    } else {
      return *at(i, j);
    }
  }

  HWY_INLINE void set(Index i, Index j, T x) const {
    *at(i, j) = std::real(x);
    if constexpr (is_complex<T>) at(i, j)[plane] = x.imag();
  }

  [[nodiscard]] HWY_INLINE Pack<T> load(Index i, Index j) const {
    const typename Pack<T>::Tag d;
    return {hn::LoadU(d, at(i, j)), is_complex<T> ? hn::LoadU(d, at(i, j) + plane) : hn::Zero(d)};
  }

  HWY_INLINE void store(Index i, Index j, const Pack<T>& x) const {
    const typename Pack<T>::Tag d;
    hn::StoreU(x.re, d, at(i, j));
    if constexpr (is_complex<T>) hn::StoreU(x.im, d, at(i, j) + plane);
  }

  /// Copies a block to this corner, or from it.
  void read(Block<const T> a) const {
    for (Index j = 0; j < a.cols; ++j) {
      for (Index i = 0; i < a.rows; ++i) set(i, j, a(i, j));
    }
  }

  void write(Block<T> a) const {
    for (Index j = 0; j < a.cols; ++j) {
      for (Index i = 0; i < a.rows; ++i) a(i, j) = get(i, j);
    }
  }

  void clear(Index height, Index width) const {
    for (Index p = 0; p < width * planes; ++p) std::fill_n(data + (p * plane), height, R{0});
  }
};

/// The register tile: with its operands it just fills sixteen vector registers.
template <Scalar T>
inline constexpr Index tile_height = is_complex<T> ? 2 : 3;
template <Scalar T>
inline constexpr Index tile_width = is_complex<T> ? 2 : 4;

inline constexpr bool has_32_registers = (HWY_TARGET & (HWY_AVX3 | TEGULA_NEON)) != 0;

/// The width of the register tile of real products.
inline constexpr Index product_width = has_32_registers ? 8 : 4;

/// Uninitialised, and aligned for any vector.
template <class R>
auto aligned(Index count) {
  auto memory = hwy::AllocateAligned<R>(static_cast<std::size_t>(std::max<Index>(count, 1)));
  if (!memory) throw std::bad_alloc();
  return memory;
}

constexpr Index round_up(Index value, Index step) { return (value + step - 1) / step * step; }

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
