// Vectors of scalars, and the working copy that the kernels run on. Included once per instruction set.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One vector of consecutive entries of a column. A real one leaves `im` unused.
template <Scalar T>
struct Pack {
  using R = Real<T>;
  using Tag = hn::ScalableTag<R>;
  static constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Tag()));

  hn::Vec<Tag> re;
  hn::Vec<Tag> im;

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

  /// this -= a b
  HWY_INLINE void subtract_product(const Pack& a, const Pack& b) {
    re = hn::NegMulAdd(a.re, b.re, re);
    if constexpr (is_complex<T>) {
      re = hn::MulAdd(a.im, b.im, re);
      im = hn::NegMulAdd(a.im, b.re, hn::NegMulAdd(a.re, b.im, im));
    }
  }

  [[nodiscard]] HWY_INLINE T sum() const {
    const R real = hn::GetLane(hn::SumOfLanes(Tag(), re));
    if constexpr (is_complex<T>) {
      return {real, hn::GetLane(hn::SumOfLanes(Tag(), im))};
    } else {
      return real;
    }
  }
};

/// A corner of a column-major working copy. A complex column is its real parts, then its imaginary parts. The entries
/// past the last row and column are zeros, as far as any kernel reaches, so no kernel has a ragged edge.
template <Scalar T>
struct Sheet {
  using R = Real<T>;
  static constexpr Index planes = is_complex<T> ? 2 : 1;

  R* data;
  Index rows;
  Index plane;  ///< The distance from one plane to the next.
  Index top =
      0;  ///< Loops start here, in zeros above the first row, if that aligns their vectors. No sum changes by it.

  [[nodiscard]] HWY_INLINE R* at(Index i, Index j) const { return data + i + (j * planes * plane); }
  [[nodiscard]] HWY_INLINE Sheet from(Index i, Index j) const { return {at(i, j), rows - i, plane, top}; }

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

/// The reflectors that are made, and applied, together. Eight give each load of the columns that they update enough
/// arithmetic, and making them costs an eighth of the flops of a leaf of 64 columns.
inline constexpr Index group = 8;

constexpr Index round_up(Index value, Index step) { return (value + step - 1) / step * step; }

/// A leaf of a real matrix as a sheet, with no copy. The rows around it are put aside meanwhile: a header of `group`
/// rows and up to a vector above, and up to a vector below.
template <Scalar T>
class BorrowedSheet {
 public:
  static constexpr Index margin = Pack<T>::lanes;

  /// Whether the leaves of a matrix have the shape for it, and spread over the sets of the caches.
  static bool suits(Block<T> a) {
    const Index stride = a.ld * Index{sizeof(T)};
    std::array<Index, 16> pages{};
    for (Index j = 0; j < a.cols; ++j) ++pages.at(static_cast<std::size_t>(j * stride / 4096 % 16));
    return !is_complex<T> && a.cols % group == 0 && stride % 1024 != 0 && std::ranges::max(pages) <= 4 + (a.cols / 16);
  }

  explicit BorrowedSheet(Index cols) : saved_(static_cast<std::size_t>((group + (2 * margin)) * cols)) {}

  [[nodiscard]] Sheet<T> take(Block<T> leaf) {
    leaf_ = leaf;
    each_margin([](T* rows, T* saved, Index count) {
      std::copy_n(rows, count, saved);
      std::fill_n(rows, count, T{});
    });
    auto* const corner = reinterpret_cast<Real<T>*>(leaf.data - group);
    const auto place = static_cast<Index>(reinterpret_cast<std::uintptr_t>(corner) / sizeof(T));
    return {corner, group + leaf.rows, leaf.ld, -(place % margin)};
  }

  void give_back() {
    each_margin([](T* rows, T* saved, Index count) { std::copy_n(saved, count, rows); });
  }

 private:
  void each_margin(const auto& visit) {
    T* saved = saved_.data();
    for (Index j = 0; j < leaf_.cols; ++j, saved += group + (2 * margin)) {
      visit(&leaf_(-group - margin, j), saved, group + margin);
      visit(&leaf_(leaf_.rows, j), saved + group + margin, margin);
    }
  }

  Block<T> leaf_;
  std::vector<T> saved_;
};

/// Fetches a block into the cache a line at a time, in the shadow of arithmetic on another.
class Lookahead {
 public:
  Lookahead() = default;

  template <Scalar T>
  explicit Lookahead(Block<T> a)
      : column_(reinterpret_cast<const char*>(a.data)),
        height_(a.rows * Index{sizeof(T)}),
        stride_(a.ld * Index{sizeof(T)}),
        columns_(a.rows > 0 ? a.cols : 0) {}

  HWY_INLINE void step() {
    if (columns_ == 0) return;
    __builtin_prefetch(column_ + at_, 0, 2);
    __builtin_prefetch(column_ + at_ + 64, 0, 2);
    at_ += 128;
    if (at_ <= height_) return;
    at_ = 0;
    if (--columns_ > 0) column_ += stride_;
  }

 private:
  const char* column_ = nullptr;
  Index at_ = 0;
  Index height_ = 0;
  Index stride_ = 0;
  Index columns_ = 0;
};

/// The memory of a sheet.
template <Scalar T>
class SheetMemory {
 public:
  SheetMemory(Index rows, Index cols)
      : plane_(odd_lines(rows + Pack<T>::lanes)),
        memory_(hwy::AllocateAligned<Real<T>>(
            static_cast<std::size_t>(plane_ * Sheet<T>::planes * round_up(cols, group)))) {
    if (!memory_) throw std::bad_alloc();
  }

  [[nodiscard]] Sheet<T> zeros(Index rows, Index cols) const {
    const Sheet<T> sheet{memory_.get(), rows, plane_};
    sheet.clear(rows + Pack<T>::lanes, cols);
    return sheet;
  }

  /// A sheet of `a`, below `header` rows of zeros.
  [[nodiscard]] Sheet<T> hold(Block<const T> a, Index header = 0) const {
    const Sheet<T> sheet{memory_.get(), header + a.rows, plane_};
    sheet.clear(header, a.cols);
    sheet.from(header, 0).read(a);
    sheet.from(sheet.rows, 0).clear(Pack<T>::lanes, a.cols);
    sheet.from(0, a.cols).clear(sheet.rows + Pack<T>::lanes, round_up(a.cols, group) - a.cols);
    return sheet;
  }

 private:
  /// An odd number of cache lines per plane spreads the columns over all sets of the cache.
  static Index odd_lines(Index entries) {
    constexpr Index line = 64 / sizeof(Real<T>);
    return ((round_up(entries, line) / line) | 1) * line;
  }

  Index plane_;
  hwy::AlignedFreeUniquePtr<Real<T>[]> memory_;  // NOLINT(*-avoid-c-arrays)
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
