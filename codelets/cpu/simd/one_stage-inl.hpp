// Reductions to tridiagonal or bidiagonal form, one reflector at a time, for a matrix that fits the cache. Included
// once per instruction set.
//
// What a step subtracts is left to the next pass through the matrix, which also takes the product that is needed next.
// Vectors are zero above the rows that they act on, so loops start at whole vectors.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class OneStageReduction {
 public:
  /// With H = I - tau u u^H and y = tau A u - |tau|^2 (u^H A u) u / 2, H^H A H is A - u y^H - y u^H.
  static void tridiagonalize(Block<T> a, Block<T> found) {
    const Index n = a.rows;
    const OneStageReduction self(n, n);
    for (Index j = 0; j < n; ++j) {
      for (Index i = top_of(j); i < j; ++i) self.a_.set(i, j, conjugate(a(j, i)));
      self.a_.from(j, j).read(a.block(j, j, n - j, 1));
      self.a_.set(j, j, std::real(a(j, j)));
    }
    auto [u, y, v, w, z] = self.vectors_;
    for (Index k = 0; k < n; ++k, std::swap(u, v), std::swap(y, w)) {
      self.combine(k, u, 1, self.a_.from(0, k), conjugate(w.get(k, 0)), v);
      self.combine(k, u, 1, u, conjugate(v.get(k, 0)), w);
      found(k, diagonal_entry) = std::real(u.get(k, 0));
      if (k + 1 == n) return;
      const T tau = found(k, left_tau) = self.reflector(k + 1, u, found(k, beside_entry));
      u.from(k + 2, 0).write(a.block(k + 2, k, n - k - 2, 1));

      y.clear(n + lanes, 1);
      for (Index j = (k + 1) / pair * pair; j < n; j += pair) self.update_and_multiply(j, v, w, u, y, z);
      self.combine(k, y, 1, y, -1, z);
      y.clear(k + 1, 1);
      self.combine(k, y, tau, y, std::norm(tau) * std::real(self.dot(k, u, y)) / 2, u);
    }
  }

  /// A step takes A to A - u z^T from the left, and that to A - p v^H from the right.
  static void bidiagonalize(Block<T> a, Block<T> right, Block<T> found) {
    const Index n = a.cols;
    const OneStageReduction self(a.rows, n);
    self.a_.read(a);
    const auto [u, z, p, v, unused] = self.vectors_;
    for (Index k = 0; k < n; ++k) {
      self.combine(k, u, 1, self.a_.from(0, k), conjugate(v.get(k, 0)), p);
      const T sigma = found(k, left_tau) = self.reflector(k, u, found(k, diagonal_entry));
      u.from(k + 1, 0).write(a.block(k + 1, k, a.rows - k - 1, 1));
      if (k + 1 == n) return;

      for (Index j = k + 1; j < n; j += abreast) self.update_and_project(k, j, p, v, conjugate(sigma), u, z);
      for (Index j = k + 1; j < n; ++j) v.set(j, 0, conjugate(self.a_.get(k, j) - z.get(j, 0)));
      const T tau = found(k, right_tau) = self.reflector(k + 1, v, found(k, beside_entry));
      v.from(k + 2, 0).write(right.block(k + 1, k, n - k - 2, 1));

      p.clear(a.rows + lanes, 1);
      for (Index j = k + 1; j < n; j += abreast) self.update_and_sum(k, j, u, z, tau, v, p);
    }
  }

 private:
  using Vector = PaddedBlock<T>;
  static constexpr Index lanes = Pack<T>::lanes;
  // The columns that a pass takes together, with all their factors in registers.
  static constexpr Index pair = is_complex<T> ? 1 : std::min<Index>(lanes, 2);
  static constexpr Index abreast = tile_width<T>;

  OneStageReduction(Index rows, Index cols) : memory_(rows + abreast, cols + abreast + std::ssize(vectors_)) {
    a_ = memory_.zeros(rows + abreast, cols + abreast + std::ssize(vectors_));
    a_.rows = rows;
    for (Index j = cols + abreast; Vector & vector : vectors_) vector = a_.from(0, j++);
  }

  static Index top_of(Index row) { return row / lanes * lanes; }

  // These start at the vector of row k.

  /// to = alpha x - beta y
  HWY_INLINE void combine(Index k, Vector to, T alpha, Vector x, T beta, Vector y) const {
    for (Index i = top_of(k); i < a_.rows; i += lanes) {
      Pack<T> sum = x.load(i, 0).times(Pack<T>::of(alpha));
      sum.subtract_product(y.load(i, 0), Pack<T>::of(beta));
      to.store(i, 0, sum);
    }
  }

  /// x^H y
  [[nodiscard]] HWY_INLINE T dot(Index k, Vector x, Vector y) const {
    Pack<T> sum{};
    for (Index i = top_of(k); i < a_.rows; i += lanes) sum.add_conjugate_product(x.load(i, 0), y.load(i, 0));
    return sum.sum();
  }

  /// Turns x into the vector of the reflector that leaves of it only `beta`, in row k. Returns tau.
  HWY_NOINLINE T reflector(Index k, Vector x, T& beta) const {
    const T alpha = x.get(k, 0);
    x.clear(k + 1, 1);
    T squares = dot(k, x, x);
    const Reflection<T> h(x, 0, alpha, squares, [&]() HWY_ATTR { squares = dot(k, x, x); });
    combine(k, x, h.to_v, x, 0, x);
    x.set(k, 0, 1);
    beta = h.beta;
    return h.tau;
  }

  /// A -= v w^H + w v^H in the lower part of some columns, and their part of A u = y + z. The square of a vector's rows
  /// on the diagonal is kept whole.
  HWY_INLINE void update_and_multiply(Index j, Vector v, Vector w, Vector u, Vector y, Vector z) const {
    const PaddedBlock<T> a = a_.from(0, j);
    std::array<Pack<T>, pair> vs;
    std::array<Pack<T>, pair> ws;
    std::array<Pack<T>, pair> us;
    std::array<Pack<T>, pair> sums{};
    for (Index c = 0; c < pair; ++c) {
      vs[c] = Pack<T>::of(conjugate(v.get(j + c, 0)));
      ws[c] = Pack<T>::of(conjugate(w.get(j + c, 0)));
      us[c] = Pack<T>::of(u.get(j + c, 0));
    }
    const auto rows = [&](Index i, bool mirrored) HWY_ATTR __attribute__((always_inline)) {
      const std::array<Pack<T>, 3> at{v.load(i, 0), w.load(i, 0), u.load(i, 0)};
      Pack<T> sum = y.load(i, 0);
#pragma GCC unroll 2
      for (Index c = 0; c < pair; ++c) {
        Pack<T> x = a.load(i, c);
        x.subtract_product(at[0], ws[c]);
        x.subtract_product(at[1], vs[c]);
        a.store(i, c, x);
        sums[c].add_conjugate_product(x, at[2]);
        sum.add_product(x, us[c]);
      }
      if (mirrored) y.store(i, 0, sum);
    };
    rows(top_of(j), false);
    for (Index i = top_of(j) + lanes; i < a.rows; i += lanes) rows(i, true);
    for (Index c = 0; c < pair; ++c) z.set(j + c, 0, sums[c].sum());
  }

  /// A -= p v^H in some columns, and then their part of z^T = factor u^H A.
  HWY_INLINE void update_and_project(Index k, Index j, Vector p, Vector v, T factor, Vector u, Vector z) const {
    const PaddedBlock<T> a = a_.from(0, j);
    std::array<Pack<T>, abreast> vs;
    std::array<Pack<T>, abreast> sums{};
    for (Index c = 0; c < abreast; ++c) vs[c] = Pack<T>::of(conjugate(v.get(j + c, 0)));
    for (Index i = top_of(k); i < a.rows; i += lanes) {
      const std::array<Pack<T>, 2> at{p.load(i, 0), u.load(i, 0)};
#pragma GCC unroll 4
      for (Index c = 0; c < abreast; ++c) {
        Pack<T> x = a.load(i, c);
        x.subtract_product(at[0], vs[c]);
        a.store(i, c, x);
        sums[c].add_conjugate_product(at[1], x);
      }
    }
#pragma GCC unroll 4
    for (Index c = 0; c < abreast; ++c) z.set(j + c, 0, factor * sums[c].sum());
  }

  /// A -= u z^T in some columns, and then their part of p += factor A v.
  HWY_INLINE void update_and_sum(Index k, Index j, Vector u, Vector z, T factor, Vector v, Vector p) const {
    const PaddedBlock<T> a = a_.from(0, j);
    std::array<Pack<T>, abreast> zs;
    std::array<Pack<T>, abreast> vs;
    for (Index c = 0; c < abreast; ++c) {
      zs[c] = Pack<T>::of(z.get(j + c, 0));
      vs[c] = Pack<T>::of(factor * v.get(j + c, 0));
    }
    for (Index i = top_of(k); i < a.rows; i += lanes) {
      const Pack<T> left = u.load(i, 0);
      Pack<T> sum = p.load(i, 0);
#pragma GCC unroll 4
      for (Index c = 0; c < abreast; ++c) {
        Pack<T> x = a.load(i, c);
        x.subtract_product(left, zs[c]);
        a.store(i, c, x);
        sum.add_product(x, vs[c]);
      }
      p.store(i, 0, sum);
    }
  }

  std::array<Vector, 5> vectors_{};
  PaddedMemory<T> memory_;
  PaddedBlock<T> a_{};
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
