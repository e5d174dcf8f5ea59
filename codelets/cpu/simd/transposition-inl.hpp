// B = A^T. Included once per instruction set.
//
// Shuffles are cheap only within 16 bytes. So a vector is loaded in pieces of that size from several columns of A, and
// a few such vectors are transposed piece by piece.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class Transposition {
 public:
  HWY_NOINLINE static void run(bool conjugate, Block<const T> a, Block<T> b) {
    const Index whole = b.cols / piece * piece;
    const Vector sign = is_complex<T> && conjugate ? E::signs(true) : hn::Zero(Tag());
    E::for_each_vector(b.rows, [&](Index i, auto... mask) HWY_ATTR {
      Columns columns;
      for (Index r = 0; r < E::lanes; ++r) columns[r] = &a(0, std::min(i + r, b.rows - 1));
      for (Index k = 0; k < whole; k += piece) {
        const std::array<Pack<R>, piece> rows = rows_from(columns, k);
#pragma GCC unroll 4
        for (Index r = 0; r < piece; ++r)
          E::store(is_complex<T> ? hn::Xor(rows[r].re, sign) : rows[r].re, &b(i, k + r), mask...);
      }
    });
    for (Index k = whole; k < b.cols; ++k) {
      for (Index i = 0; i < b.rows; ++i) b(i, k) = conjugate ? detail::conjugate(a(k, i)) : a(k, i);
    }
  }

 private:
  using E = Entries<T>;
  using R = Real<T>;
  using Tag = typename E::Tag;
  using Vector = typename E::Vector;
  using Columns = std::array<const T*, E::lanes>;
  static constexpr Index piece = 16 / sizeof(T);

  /// The pieces at row k of the columns `first`, `first + piece` and so on.
  template <class D>
  HWY_INLINE static hn::Vec<D> pieces(D d, const Columns& columns, Index first, Index k) {
    constexpr auto entries = static_cast<Index>(hn::MaxLanes(D())) / E::parts;
    if constexpr (entries == piece) {
      return hn::LoadU(d, E::reals(columns[first] + k));
    } else {
      const hn::Half<D> half;
      return hn::Combine(d, pieces(half, columns, first + (entries / 2), k), pieces(half, columns, first, k));
    }
  }

  /// Exchanges the upper halves of the pieces of x with the lower ones of y.
  HWY_INLINE static void exchange_halves(Vector& x, Vector& y) {
    const hn::Repartition<double, Tag> wide;
    const auto lower = hn::InterleaveLower(wide, hn::BitCast(wide, x), hn::BitCast(wide, y));
    y = hn::BitCast(Tag(), hn::InterleaveUpper(wide, hn::BitCast(wide, x), hn::BitCast(wide, y)));
    x = hn::BitCast(Tag(), lower);
  }

  HWY_INLINE static std::array<Pack<R>, piece> rows_from(const Columns& columns, Index k) {
    const Tag d;
    std::array<Pack<R>, piece> x;
#pragma GCC unroll 4
    for (Index r = 0; r < piece; ++r) x[r].re = pieces(d, columns, r, k);
    if constexpr (piece == 2) exchange_halves(x[0].re, x[1].re);
    if constexpr (piece == 4) {
      const Vector upper = hn::InterleaveUpper(d, x[0].re, x[1].re);
      x[0].re = hn::InterleaveLower(d, x[0].re, x[1].re);
      x[1].re = hn::InterleaveLower(d, x[2].re, x[3].re);
      x[3].re = hn::InterleaveUpper(d, x[2].re, x[3].re);
      x[2].re = upper;
      exchange_halves(x[0].re, x[1].re);
      exchange_halves(x[2].re, x[3].re);
    }
    return x;
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
