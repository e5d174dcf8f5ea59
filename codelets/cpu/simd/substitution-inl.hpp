// Products and solves with a triangle. Included once per instruction set.
//
// All cases become X = X U or X U^-1, whose rows are independent, and so fill vectors. One from the left is transposed,
// and a lower triangle is an upper one with the order of its rows and columns reversed.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class Substitution {
 public:
  static void run(bool inverse, Side side, Uplo uplo, Diagonal diagonal, T alpha, Strided<T> a, Block<T> b) {
    const bool left = side == Side::left;
    const auto [rows, order] = left ? Shape{b.cols, b.rows} : Shape{b.rows, b.cols};
    const bool reversed = (uplo == Uplo::lower) != left;
    if (left) a = a.transposed();
    const Substitution self(inverse, diagonal, alpha, reversed ? a.reversed(order) : a);
    const auto apply = [&](Block<T> x)
                           HWY_ATTR { self.apply(reversed ? Block<T>{&x(0, order - 1), x.rows, order, -x.ld} : x); };
    if (!left && (order <= width || Product<T>::is_compact(b.ld, order))) return apply(b);

    const Index ld = std::min(round_up(rows, E::lanes), chunk);
    const auto memory = aligned<Real<T>>(ld * order * E::parts);
    for (Index i = 0; i < rows; i += chunk) {
      const Block<T> x{reinterpret_cast<T*>(memory.get()), std::min(chunk, rows - i), order, ld};
      const Block<T> theirs = left ? b.col_range(i, x.rows) : b.row_range(i, x.rows);
      move(left, theirs, x);
      apply(x);
      move(left, x, theirs);
    }
  }

 private:
  using E = Entries<T>;
  static constexpr Index width = Product<T>::width;
  static constexpr Index chunk = 5 * Product<T>::height;  ///< An odd multiple spreads the columns over the cache.

  Substitution(bool inverse, Diagonal diagonal, T alpha, Strided<T> u)
      : inverse_(inverse), unit_(diagonal == Diagonal::unit), factor_(inverse ? T{-1} : alpha), u_(u) {}

  static void move(bool transpose, Block<const T> from, Block<T> to) {
    if (transpose) return Transposition<T>::run(false, from, to);
    for (Index j = 0; j < to.cols; ++j) std::copy_n(&from(0, j), to.rows, &to(0, j));
  }

  /// A group of columns needs those before it: solved already, or not yet multiplied.
  void apply(Block<T> x) const {
    const Index last = (x.cols - 1) / width * width;
    for (Index step = 0; step <= last; step += width) {
      const Index j = inverse_ ? step : last - step;
      const Block<T> group = x.col_range(j, std::min(width, x.cols - j));
      if (!inverse_) apply_corner<false>(u_.from(j, j), group);
      for (Index k = 0; k < j; k += Product<T>::most_depth) {
        const Block<T> before = x.col_range(k, std::min(Product<T>::most_depth, j - k));
        Product<T>::run(factor_, Op::none, before, u_.from(k, j), 1, {}, group);
      }
      if (inverse_) apply_corner<true>(u_.from(j, j), group);
    }
  }

  template <bool Inverse>
  HWY_NOINLINE void apply_corner(Strided<T> u, Block<T> x) const {
    std::array<T, width * width> factors;
    for (Index n = 0; n < x.cols; ++n) {
      for (Index k = 0; k < n; ++k) factors[k + (n * width)] = factor_ * u(k, n);
      const T pivot = unit_ ? T{1} : u(n, n);
      factors[n + (n * width)] = Inverse ? T{1} / pivot : factor_ * pivot;
    }
    E::for_each_vector(x.rows, [&](Index i, auto... mask) HWY_ATTR {
      std::array<Pack<Real<T>>, width> known;
#pragma GCC unroll 8
      for (Index n = 0; n < width; ++n) {
        if (n == x.cols) return;
        auto value = known[n].re = E::load(&x(i, n), mask...);
        if (!Inverse) value = E::times(value, factors[n + (n * width)]);
#pragma GCC unroll 8
        for (Index k = 0; k < n; ++k) value = E::plus_product(value, known[k].re, factors[k + (n * width)]);
        if (Inverse) value = known[n].re = E::times(value, factors[n + (n * width)]);
        E::store(value, &x(i, n), mask...);
      }
    });
  }

  bool inverse_;
  bool unit_;
  T factor_;  ///< Of the terms off the diagonal.
  Strided<T> u_;
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
