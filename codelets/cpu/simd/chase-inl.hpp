// The steps of a bulge chase (see `codelets/two_stage/band.hpp`). Included once per instruction set.
//
// Each block gets a reflector from either side, and both are applied in one pass, as an update of rank two.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class Chase {
 public:
  using R = Real<T>;

  /// `columns[0]` is column `first` of the band.
  static void run(const Band& band, const Stretch& stretch, Index first, R* const* columns, Block<T> left,
                  Block<T> right) {
    Chase chase(band);
    const Index b = band.width;
    for (Index k = 0; k < stretch.sweeps; ++k) {
      const Index sweep = stretch.first_sweep + k;
      const auto steps_before = [&](Index column) {
        return std::clamp<Index>((column - (k * (b - 1)) - (sweep + 1)) / b, 0, band.steps(sweep));
      };
      chase.steps(sweep, steps_before(stretch.begin), steps_before(stretch.end), columns + (sweep - first),
                  left.row_range(k * b, b), right.data == nullptr ? right : right.row_range(k * b, b));
    }
  }

 private:
  using Vector = PaddedBlock<T>;
  using Tag = typename Pack<T>::Tag;
  static constexpr Index lanes = Pack<T>::lanes;
  static constexpr Index N = std::min(lanes, tile_width<T>);  ///< The columns that a loop takes together.
  using Packs = std::array<Pack<T>, N>;

  /// A block of the band, whose first row is `top` below the diagonal entry of its first column.
  struct Tile {
    R* const* columns;
    Index top;
  };

  explicit Chase(const Band& band) : band_(band), b_(band.width) {}

  /// `columns[0]` is the column of the sweep.
  void steps(Index sweep, Index first, Index end, R* const* columns, Block<T> left, Block<T> right) {
    if (first == end) return;
    const Vector u = vector(0);
    const Vector v = vector(1);
    T tau{};
    if (first == 0) {
      const Vector x = column({columns, 1}, 0);
      each([&](Index i) HWY_ATTR { u.store(i, 0, x.load(i, 0)); });
      tau = reflector(u, x);
      keep(u, tau, &left(0, 0));
    } else {
      u.read(left.col_range(first, 1));
      tau = left(0, first);
      u.set(0, 0, 1);
    }

    for (Index j = first; j < end; ++j) {
      R* const* const window = columns + 1 + (j * b_);
      if (band_.hermitian) {
        reflect_both_sides({window, 0}, u, tau);
        each([&](Index i) HWY_ATTR { v.store(i, 0, u.load(i, 0)); });
      } else {
        tau = clear_first_row({window, 0}, u, tau, v);
        if (right.data != nullptr) keep(v, tau, &right(0, j));
      }
      if (j + 1 == band_.steps(sweep)) return;
      tau = clear_first_column({window, b_}, v, tau, u);
      keep(u, tau, &left(0, j + 1));
    }
  }

  /// D = H^H D H, in the lower triangle.
  void reflect_both_sides(Tile d, Vector v, T tau) {
    const Vector y = vector(2);
    multiply_hermitian(d, v, y, vector(3));
    combine(tau, y, std::norm(tau) * std::real(dot(v, y)) / 2, v);
    update<true>(d, v, y, y, v);
  }

  /// A = G^H A H, where H is given by v, and G clears the first column. Returns the tau of G, and u.
  T clear_first_column(Tile a, Vector v, T tau, Vector u) {
    const Vector w = vector(2);
    const Vector z = vector(3);
    const Vector first = column(a, 0);
    multiply(a, v, w);
    each([&](Index i) HWY_ATTR {
      const Pack<T> scaled = w.load(i, 0).times(Pack<T>::of(tau));
      w.store(i, 0, scaled);
      u.store(i, 0, first.load(i, 0).minus(scaled));
    });
    const T sigma = reflector(u, vector(4));
    multiply_adjoint(a, u, z);
    combine(sigma, z, sigma * dot(w, u), v);
    update<false>(a, w, v, u, z);
    each([&](Index i) HWY_ATTR { first.store(i, 0, vector(4).load(i, 0)); });
    return sigma;
  }

  /// The same where G is given by u, and H clears the first row.
  T clear_first_row(Tile a, Vector u, T sigma, Vector v) {
    const Vector w = vector(2);
    const Vector z = vector(3);
    multiply_adjoint(a, u, z);
    each([&](Index i) HWY_ATTR { z.store(i, 0, z.load(i, 0).times(Pack<T>::of(sigma))); });
    for (Index q = 0; q < b_; ++q) v.set(q, 0, conjugate(column(a, q).get(0, 0)) - z.get(q, 0));
    const T tau = reflector(v, vector(4));
    multiply(a, v, w);
    combine(tau, w, tau * dot(z, v), u);
    update<false>(a, u, z, w, v);
    for (Index q = 0; q < b_; ++q) column(a, q).set(0, 0, vector(4).get(q, 0));
    return tau;
  }

  /// Turns x into the v of its reflector, and returns tau. `image` gets what the reflector makes of x.
  HWY_INLINE T reflector(Vector x, Vector image) const {
    const T alpha = x.get(0, 0);
    x.store(0, 0, below_diagonal(x.load(0, 0), 0));
    T squares = dot(x, x);
    const Reflection<T> h(x, 0, alpha, squares, [&]() HWY_ATTR { squares = dot(x, x); });
    each([&](Index i) HWY_ATTR {
      x.store(i, 0, x.load(i, 0).times(Pack<T>::of(h.to_v)));
      image.store(i, 0, Pack<T>::of(0));
    });
    x.set(0, 0, 1);
    image.set(0, 0, h.beta);
    return h.tau;
  }

  HWY_INLINE void keep(Vector v, T tau, T* to) const {
    v.write({to, b_, 1, b_});
    *to = tau;
  }

  /// w = A v
  HWY_NOINLINE void multiply(Tile a, Vector v, Vector w) const {
    const Index b = b_;
    each([&](Index i) HWY_ATTR { w.store(i, 0, Pack<T>::of(0)); });
    for (Index q = 0; q < b; q += N) {
      const auto x = columns_of(a, q);
      const Packs factors = spread<false>(v, q);
      for (Index i = 0; i < b; i += lanes) {
        Pack<T> sum = w.load(i, 0);
#pragma GCC unroll 4
        for (Index k = 0; k < N; ++k) sum.add_product(x[k].load(i, 0), factors[k]);
        w.store(i, 0, sum);
      }
    }
  }

  /// z = A^H u
  HWY_NOINLINE void multiply_adjoint(Tile a, Vector u, Vector z) const {
    const Index b = b_;
    for (Index q = 0; q < b; q += N) {
      const auto x = columns_of(a, q);
      Packs sums{};
      for (Index i = 0; i < b; i += lanes) {
        const Pack<T> factor = u.load(i, 0);
#pragma GCC unroll 4
        for (Index k = 0; k < N; ++k) sums[k].add_conjugate_product(x[k].load(i, 0), factor);
      }
#pragma GCC unroll 4
      for (Index k = 0; k < N; ++k) z.set(q + k, 0, sums[k].sum());
    }
  }

  /// y = D v, from the lower triangle. z is workspace.
  HWY_NOINLINE void multiply_hermitian(Tile d, Vector v, Vector y, Vector z) const {
    const Index b = b_;
    each([&](Index i) HWY_ATTR { y.store(i, 0, Pack<T>::of(0)); });
    for (Index q = 0; q < b; q += N) {
      const auto x = columns_of(d, q);
      const Packs factors = spread<false>(v, q);
      Packs sums{};
      const auto rows = [&](Index i, bool on_diagonal) HWY_ATTR {
        Pack<T> sum = y.load(i, 0);
#pragma GCC unroll 4
        for (Index k = 0; k < N; ++k) {
          Pack<T> entries = x[k].load(i, 0);
          const Pack<T> strict = on_diagonal ? below_diagonal(entries, q + k - i) : entries;
          if (on_diagonal) entries = {below_diagonal(entries, q + k - i - 1).re, strict.im};
          sum.add_product(entries, factors[k]);
          sums[k].add_conjugate_product(strict, v.load(i, 0));
        }
        y.store(i, 0, sum);
      };
      rows(q / lanes * lanes, true);
      for (Index i = (q / lanes + 1) * lanes; i < b; i += lanes) rows(i, false);
#pragma GCC unroll 4
      for (Index k = 0; k < N; ++k) z.set(q + k, 0, sums[k].sum());
    }
    combine(1, y, -1, z);
  }

  /// A -= x y^H + u z^H. With `Lower`, what lies above the diagonal is left undefined.
  template <bool Lower>
  HWY_NOINLINE void update(Tile a, Vector x, Vector y, Vector u, Vector z) const {
    const Index b = b_;
    for (Index q = 0; q < b; q += N) {
      const auto to = columns_of(a, q);
      const Packs ys = spread<true>(y, q);
      const Packs zs = spread<true>(z, q);
      for (Index i = Lower ? q / lanes * lanes : 0; i < b; i += lanes) {
        const Pack<T> xs = x.load(i, 0);
        const Pack<T> us = u.load(i, 0);
#pragma GCC unroll 4
        for (Index k = 0; k < N; ++k) {
          Pack<T> entries = to[k].load(i, 0);
          entries.subtract_product(xs, ys[k]);
          entries.subtract_product(us, zs[k]);
          to[k].store(i, 0, entries);
        }
      }
    }
  }

  /// x = alpha x - beta y
  HWY_INLINE void combine(T alpha, Vector x, T beta, Vector y) const {
    each([&](Index i) HWY_ATTR {
      Pack<T> sum = x.load(i, 0).times(Pack<T>::of(alpha));
      sum.subtract_product(y.load(i, 0), Pack<T>::of(beta));
      x.store(i, 0, sum);
    });
  }

  /// x^H y
  [[nodiscard]] HWY_INLINE T dot(Vector x, Vector y) const {
    Pack<T> sum{};
    each([&](Index i) HWY_ATTR { sum.add_conjugate_product(x.load(i, 0), y.load(i, 0)); });
    return sum.sum();
  }

  /// With zeros up to the given lane.
  HWY_INLINE static Pack<T> below_diagonal(const Pack<T>& x, Index lane) {
    const auto above = hn::FirstN(Tag(), static_cast<std::size_t>(lane + 1));
    return {hn::IfThenZeroElse(above, x.re), hn::IfThenZeroElse(above, x.im)};
  }

  template <bool Conjugate>
  HWY_INLINE static Packs spread(Vector v, Index q) {
    Packs packs;
#pragma GCC unroll 4
    for (Index k = 0; k < N; ++k) packs[k] = Pack<T>::of(Conjugate ? conjugate(v.get(q + k, 0)) : v.get(q + k, 0));
    return packs;
  }

  [[nodiscard]] HWY_INLINE Vector column(Tile a, Index q) const {
    return {a.columns[q] + above_ + a.top - q, b_, plane_};
  }

  [[nodiscard]] HWY_INLINE std::array<Vector, N> columns_of(Tile a, Index q) const {
    std::array<Vector, N> columns;
#pragma GCC unroll 4
    for (Index k = 0; k < N; ++k) columns[k] = column(a, q + k);
    return columns;
  }

  HWY_INLINE void each(const auto& visit) const {
    for (Index i = 0, end = b_; i < end; i += lanes) visit(i);
  }

  HWY_INLINE Vector vector(Index k) {
    return {vectors_.data() + (k * Vector::planes * Band::widest), b_, Band::widest};
  }

  alignas(64) std::array<R, 5 * Vector::planes * Band::widest> vectors_{};
  Band band_;
  Index b_;
  Index above_ = band_.above();
  Index plane_ = band_.plane();
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
