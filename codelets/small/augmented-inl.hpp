// A linear system of any shape as its augmented system, and the residuals of a solution.
//
// With M the job's matrix, which is not wide, the unknowns are r above y, and the equations are
//   r + M y = f        A tall problem has f = b and g = 0, and x is y. A square one also has r = 0.
//   M^H r   = g        A wide problem has f = 0 and g = b, and x is r.

template <class G>
class Augmented {
 public:
  using V = typename G::Value;
  using N = typename G::Number;
  using F = Format<N>;

  /// Reads the operands, and chooses a power of two for the lines whose units leave the solution as it is: the columns
  /// of M, and its rows too if it is square.
  TEGULA_DEVICE explicit Augmented(Frame<G>& frame)
      : a(frame.padded()),
        b(frame.padded()),
        frame_(&frame),
        rows_(frame.template list<N>()),
        cols_(frame.template list<N>()),
        sides_(frame.template list<N>()) {
    frame.read(frame.chunk.a, frame.job.a, a);
    frame.read(frame.chunk.b, frame.job.b, b);
    frame.expect_finite(a, Status::not_finite);
    frame.expect_finite(b, Status::not_finite);
    if (square) frame.highest_of_each(n, m, rows_, [&](int j, int i) { return exponent_of(a(i, j)); });
    frame.highest_of_each(m, n, cols_, [&](int i, int j) { return exponent_of(a(i, j)) - of_row(i); });
    frame.highest_of_each(b.rows, b.cols, sides_, [&](int i, int c) { return exponent_of(b(i, c)) - of_equation(i); });
  }

  Small<V> a;  ///< M.
  Small<V> b;
  int m = a.rows;
  int n = a.cols;
  bool square = m == n;
  bool wide = b.rows != m;
  int equations = square ? m : m + n;
  int first_wanted = wide ? 0 : m;  ///< The place of x among the unknowns.
  int wanted = wide ? m : n;

  // The exponents by which the scaling lowers a row, a column and an entry of B, and by which it lowers an entry of X.
  [[nodiscard]] TEGULA_DEVICE N of_row(int i) const { return square ? rows_[i] : N(0); }
  [[nodiscard]] TEGULA_DEVICE N of_column(int j) const { return cols_[j]; }
  [[nodiscard]] TEGULA_DEVICE N of_b(int i, int c) const { return of_equation(i) + sides_[c]; }
  [[nodiscard]] TEGULA_DEVICE N of_x(int i, int c) const { return sides_[c] - (wide ? N(0) : cols_[i]); }

  TEGULA_DEVICE void equilibrate() const {
    frame_->group.each(m, n, [&](int i, int j) { a(i, j) = Shift(-of_row(i) - cols_[j])(a(i, j)); });
    frame_->group.each(b.rows, b.cols, [&](int i, int c) { b(i, c) = Shift(-of_b(i, c))(b(i, c)); });
  }

  /// Instead of `equilibrate`.
  TEGULA_DEVICE void keep_units() const {
    frame_->group.each(n, [&](int j) { rows_[j] = cols_[j] = 0; });
    frame_->group.each(b.cols, [&](int c) { sides_[c] = 0; });
  }

  /// Entry i of f above g, for column c of B.
  [[nodiscard]] TEGULA_DEVICE V side(int i, int c) const {
    return (i >= m) == wide ? b(wide ? i - m : i, c) : from_real<V>(0);
  }

  /// Subtracts row i of the system's matrix times z from a sum. Calls `visit(entry, l)` for each entry of M or M^H in
  /// that row, with the place of its unknown.
  template <class Sum, class Visit>
  TEGULA_DEVICE void subtract_row(Sum& sum, int i, const V* z, const Visit& visit) const {
    const bool upper = i < m;
    if (upper && !square) sum.add(-z[i]);
    for (int l = upper ? m : 0; l < (upper ? m + n : m); ++l) {
      const V entry = upper ? a(i, l - m) : conj(a(l, i - m));
      sum.add_product(-entry, z[l]);
      visit(entry, l);
    }
  }

  /// In doubled precision, for the columns of B from `first` on. `terms` gets the sum of the moduli in each equation.
  /// That leaves out the r of f - r - M y, and counts the r of a tall problem as at least a rounding of those terms.
  TEGULA_DEVICE void find_residuals(int first, Small<V> z, Small<V> residuals, Small<N> terms) const {
    for (int top = 0; top < equations; top += m) {
      const bool floored = top > 0 && !wide;
      frame_->group.each(top == 0 ? m : n, z.cols, [&](int row, int c) {
        const V known = side(top + row, first + c);
        LongSum<V, 2> sum(known);
        N size = abs1(known);
        subtract_row(sum, top + row, &z(0, c), [&](V entry, int l) {
          size = size + (abs1(entry) * (floored ? abs1(z(l, c)) + (terms(l, c) * N(rounding)) : abs1(z(l, c))));
        });
        residuals(top + row, c) = sum.round();
        terms(top + row, c) = size;
      });
    }
  }

  /// Componentwise, as in LAPACK's `gerfs`. That of a tall problem is Björck's, with the computed r or with zero.
  [[nodiscard]] TEGULA_DEVICE N backward_error(Small<V> z, Small<V> residuals, Small<N> terms) const {
    const auto worst = [&](int first, int end, bool without_r) {
      return frame_->largest(end - first, z.cols, [&](int i, int c) {
        const N error = abs1(without_r ? residuals(i, c) + z(i, c) : residuals(first + i, c));
        return choose(terms(first + i, c) > N(0), smaller(error / terms(first + i, c), N(1)), N(0));
      });
    };
    const N error = worst(wide ? m : 0, equations, false);
    return square || wide ? error : smaller(error, worst(0, m, true));
  }

  /// That of the caller's type, which may be coarser than the group's.
  static constexpr typename F::Lane rounding = Format<typename Frame<G>::Finding>::epsilon;

 private:
  [[nodiscard]] TEGULA_DEVICE N of_equation(int i) const { return wide ? cols_[i] : of_row(i); }

  Frame<G>* frame_;
  N* rows_;
  N* cols_;
  N* sides_;
};

/// Bounds the max-norm error relative to the true solution, from the largest `abs1` of the error and of the computed
/// solution. That of a complex number is up to sqrt(2) times its modulus.
template <class N>
TEGULA_DEVICE N relative_bound(N error, N size) {
  const N rest = (size * N(0.7)) - error;
  return choose(error == N(0), N(0), choose(rest > N(0), error / rest, N(Format<N>::infinity)));
}
