// Y += A X and Z += A^H U, where the others have few columns. Included once per instruction set.
//
// They are transposed, so that a vector holds a row of them. A few columns of A are then read from top to bottom, as
// memory likes it, and each entry is broadcast once for both products.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class ThinProducts {
 public:
  static void run(Block<const T> a, Block<const T> x, Block<T> y, Block<const T> u, Block<T> z) {
    const Turned xt(x);
    const Turned yt(y);
    const Turned ut(u);
    const Turned zt(z);
    const Operands all{a, xt.rows, yt.rows, ut.rows, zt.rows};
    if (x.cols > 0 && u.cols > 0) {
      sweep<true, true>(all);
    } else if (x.cols > 0) {
      sweep<true, false>(all);
    } else {
      sweep<false, true>(all);
    }
    yt.restore(y);
    zt.restore(z);
  }

 private:
  using R = Real<T>;
  using Tag = typename Pack<T>::Tag;
  static constexpr Index lanes = Pack<T>::lanes;
  static constexpr Index parts = Entries<T>::parts;
  // The rows of X and Z for these columns stay in registers. These rows go abreast, to hide the latency of Y's sums.
  static constexpr Index width = product_width / parts;
  static constexpr Index height = width / 2;

  /// A transposed copy, filled up to whole vectors.
  struct Turned {
    hwy::AlignedFreeUniquePtr<R[]> memory;  // NOLINT(*-avoid-c-arrays)
    Block<T> rows;

    explicit Turned(Block<const T> b) {
      const Index padded = round_up(b.cols, lanes);
      memory = aligned<R>(padded * b.rows * parts);
      rows = {reinterpret_cast<T*>(memory.get()), padded, b.rows, padded};
      if (padded > b.cols) std::fill_n(rows.data, padded * b.rows, T{});
      if (b.cols > 0) Transposition<T>::run(false, b, rows.row_range(0, b.cols));
    }
    void restore(Block<T> b) const {
      if (b.cols > 0) Transposition<T>::run(false, rows.row_range(0, b.cols), b);
    }
  };

  struct Operands {
    Block<const T> a;
    Block<T> x, y, u, z;
  };

  HWY_INLINE static Pack<T> load(const T* from) {
    Pack<T> pack{};
    if constexpr (is_complex<T>) hn::LoadInterleaved2(Tag(), Entries<T>::reals(from), pack.re, pack.im);
    if constexpr (!is_complex<T>) pack.re = hn::Load(Tag(), from);
    return pack;
  }

  HWY_INLINE static void store(const Pack<T>& pack, T* to) {
    if constexpr (is_complex<T>) hn::StoreInterleaved2(pack.re, pack.im, Tag(), Entries<T>::reals(to));
    if constexpr (!is_complex<T>) hn::Store(pack.re, Tag(), to);
  }

  template <bool Plain, bool Adjoint>
  static void sweep(const Operands& all) {
    const Index count = Plain ? all.x.rows : all.u.rows;
    for (Index j = 0; j < all.a.cols;) {
      const bool whole = j + width <= all.a.cols;
      for (Index first = 0; first < count; first += lanes)
        whole ? columns<Plain, Adjoint, width>(all, j, first) : columns<Plain, Adjoint, 1>(all, j, first);
      j += whole ? width : 1;
    }
  }

  /// Takes A's columns from j on, for a vector's worth of the thin ones from `first` on.
  template <bool Plain, bool Adjoint, Index Width>
  HWY_NOINLINE static void columns(const Operands all, Index j, Index first) {
    std::array<Pack<T>, Width> x{};
    std::array<Pack<T>, Width> z{};
#pragma GCC unroll 8
    for (Index c = 0; c < Width; ++c) {
      if constexpr (Plain) x[c] = load(&all.x(first, j + c));
    }
    const auto rows = [&]<Index Height>(Index i) HWY_ATTR __attribute__((always_inline)) {
      std::array<Pack<T>, Height> y{};
      std::array<Pack<T>, Height> u{};
#pragma GCC unroll 4
      for (Index r = 0; r < Height; ++r) {
        if constexpr (Plain) y[r] = load(&all.y(first, i + r));
        if constexpr (Adjoint) u[r] = load(&all.u(first, i + r));
      }
#pragma GCC unroll 8
      for (Index c = 0; c < Width; ++c) {
        __builtin_prefetch(&all.a(i, j + c) + (512 / sizeof(T)));
#pragma GCC unroll 4
        for (Index r = 0; r < Height; ++r) {
          const Pack<T> entry = Pack<T>::of(all.a(i + r, j + c));
          if constexpr (Plain) y[r].template accumulate<false>(entry, x[c]);
          if constexpr (Adjoint) z[c].template accumulate<true>(entry, u[r]);
        }
      }
#pragma GCC unroll 4
      for (Index r = 0; r < Height; ++r) {
        if constexpr (Plain) store(y[r], &all.y(first, i + r));
      }
    };
    Index i = 0;
    for (; i + height <= all.a.rows; i += height) rows.template operator()<height>(i);
    for (; i < all.a.rows; ++i) rows.template operator()<1>(i);
#pragma GCC unroll 8
    for (Index c = 0; c < Width; ++c) {
      if constexpr (Adjoint) store(load(&all.z(first, j + c)).plus(z[c]), &all.z(first, j + c));
    }
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
