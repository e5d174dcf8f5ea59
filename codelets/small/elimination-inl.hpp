// Gauss-Jordan elimination for the augmented system, with a proof of its own accuracy. Not for lanes.
//
// Operations on the columns of M give M W = G + E. In n rows, the basis, G is the identity, and its other rows are N.
// Unlike reflections, they keep the zeros of a sparse matrix, and do not depend on its units once the pivots are
// chosen. With y = W u, and without the rounding errors E, the system is
//   r + G u = f,    G^H r = h = W^H g.
// With f1 the basis rows of f, f2 the others, and S = (I + N^H N)^-1, its solution is
//   u = S (f1 - h + N^H f2),    r2 = f2 - N u,    r1 = h - N^H r2 = f1 - u.
// The same formulas with moduli bound the moduli of a solution.
//
// Long functions with several callers stay out of line, which shortens the build.

template <class G>
class Elimination {
 public:
  using V = typename G::Value;
  using N = typename G::Number;
  using F = Format<N>;

  TEGULA_DEVICE Elimination(Frame<G>& frame, Small<V> a) : frame_(&frame), a_(a) {}

  /// With complete pivoting on the entries times the `weights`, which are those of the rows and then of the columns.
  /// Each entry of M counts as uncertain by the `tolerance` times itself. Fails if a pivot is missing.
  TEGULA_DEVICE bool factor(const N* weights, N tolerance) const {
    const G& group = frame_->group;
    const Small<V> tableau = all_.leading(m_ + n_, n_);
    group.each(m_ + n_, n_, [&](int i, int j) { tableau(i, j) = i < m_ ? a_(i, j) : delta(i - m_, j); });
    group.each(n_, [&](int j) { basis_[j] = -1; });
    for (int step = 0; step < n_; ++step) {
      int q = -1;
      for (int search = 0; search < 2 && q < 0; ++search) {
        if (search > 0) replace_cancelled();
        q = pivot_column(weights);
      }
      if (q < 0) return false;
      const int p = static_cast<int>(pivots_[q].row);
      exchange(tableau, p, q);
      group.each(1, [&](int) { basis_[q] = p; });
    }

    group.each(m_, n_, [&](int i, int j) {
      LongSum<V, 2> sum(-g_(i, j));
      for (int l = 0; l < n_; ++l) sum.add_product(a_(i, l), w_(l, j));
      defect_(i, j) = abs1(sum.round()) + (tolerance * terms_of(i, j));
    });
    group.each(n_, [&](int j) { g_(basis_[j], j) = from_real<V>(0); });
    group.each(2 * n_, n_, [&](int i, int j) {
      V sum = delta(i % n_, j);
      for (int l = 0; i < n_ && l < others_; ++l) sum = sum + (conj(g_(l, i)) * g_(l, j));
      gram_(i, j) = sum;
    });
    const N trace = frame_->total(n_, 1, N(0), [&](int j, int) { return real(gram_(j, j)); });
    for (int k = 0; k < n_ && others_ > 0; ++k) exchange(gram_, k, k);
    return trace * F::epsilon < 1e-3;  // S has some digits, and the elimination did not overflow.
  }

  /// Overwrites f above g with r above y.
  TEGULA_DEVICE void solve(V* z) const {
    multiply<false>(Op::adjoint, z + m_);
    solve_reduced<false>(z);
    multiply<false>(Op::none, z + m_);
  }

  /// Bounds the moduli of r above y, given those of f above g, which it destroys. It is exact only for `perturbed`,
  /// which takes E into account: then it also proves that M has full rank, or fails.
  ///
  /// The moduli of r above u are at most the least fixed point of z -> the bound for the sides plus |E| times z. That
  /// exists if the map lowers some positive z, which Rump's inflation looks for.
  [[gnu::noinline]] TEGULA_DEVICE bool bound(N* sides, N* z, N* spare, bool perturbed) const {
    constexpr int most_steps = 40;
    constexpr N inflation = 1.25;
    const G& group = frame_->group;
    multiply<true>(Op::adjoint, sides + m_);
    group.each(m_ + n_, [&](int i) { spare[i] = 0; });
    bool lowered = false;
    for (int step = 0; step < most_steps && !lowered; ++step) {
      group.each(m_ + n_, [&](int i) {
        N sum = sides[i];
        for (int j = 0; i < m_ && j < n_; ++j) sum += defect_(i, j) * spare[m_ + j];
        for (int l = 0; i >= m_ && l < others_; ++l) sum += defect_(l, i - m_) * spare[l];
        z[i] = sum;
      });
      solve_reduced<true>(z);
      const N raised = frame_->largest(m_ + n_, 1, [&](int i, int) {
        z[i] += F::least;
        const bool lower = z[i] < spare[i];
        spare[i] = inflation * z[i];
        return lower ? N(0) : N(1);
      });
      lowered = raised == 0 || !perturbed;
    }
    multiply<true>(Op::none, z + m_);
    return lowered;
  }

 private:
  /// The largest entry of a column. A sum keeps the first of the largest.
  struct Pivot {
    N size;
    N row;

    TEGULA_DEVICE Pivot operator+(Pivot other) const {
      return other.size > size || (other.size == size && other.row < row) ? other : *this;
    }
  };

  TEGULA_DEVICE static V delta(int i, int j) { return from_real<V>(i == j ? 1 : 0); }

  /// Exactly one for equal numbers, so that equal rows cancel.
  TEGULA_DEVICE static V quotient(V x, V pivot) {
    if constexpr (has_imaginary_part<V>) {
      return is_zero(x - pivot) ? from_real<V>(1) : x * reciprocal(pivot);
    } else {
      return x / pivot;
    }
  }

  /// An entry of |M| |W|.
  [[nodiscard]] TEGULA_DEVICE N terms_of(int i, int j) const {
    N sum = 0;
    for (int l = 0; l < n_; ++l) sum += abs1(a_(i, l)) * abs1(w_(l, j));
    return sum;
  }

  /// Negative if only zeros are left.
  [[nodiscard]] TEGULA_DEVICE int pivot_column(const N* weights) const {
    frame_->group.reduce(
        m_, n_, Pivot{0, 0},
        [&](int i, int j) {
          const N size = basis_[j] < 0 ? abs1(g_(i, j)) : 0;
          return Pivot{size > 0 ? larger(size * weights[i] * weights[m_ + j], F::least) : 0, static_cast<N>(i)};
        },
        [&](int j, Pivot pivot) { pivots_[j] = pivot; });
    int q = -1;
    for (int j = 0; j < n_; ++j) q = pivots_[j].size > (q < 0 ? 0 : pivots_[q].size) ? j : q;
    return q;
  }

  /// Poor pivots can cancel all that is left of a regular matrix. A rounding error in its place gives a solution from
  /// which to choose better ones.
  TEGULA_DEVICE void replace_cancelled() const {
    frame_->group.each(m_, n_, [&](int i, int j) {
      bool open = basis_[j] < 0;
      for (int l = 0; l < n_; ++l) open = open && basis_[l] != i;
      if (open) g_(i, j) = from_real<V>(F::epsilon * terms_of(i, j));
    });
  }

  /// Makes row p the unit vector of column q.
  [[gnu::noinline]] TEGULA_DEVICE void exchange(Small<V> t, int p, int q) const {
    const G& group = frame_->group;
    V* const row = t_;
    group.each(n_, [&](int j) { row[j] = t(p, j); });
    const Shift<N> shift(-exponent_of(row[q]));
    group.each(t.rows, [&](int i) { t(i, q) = quotient(shift(t(i, q)), shift(row[q])); });
    group.each(t.rows, n_, [&](int i, int j) {
      if (j != q) t(i, j) = t(i, j) - (t(i, q) * row[j]);
    });
  }

  /// An entry as it is, or its modulus.
  template <bool Moduli>
  TEGULA_DEVICE static auto taken(V entry) {
    if constexpr (Moduli) {
      return abs1(entry);
    } else {
      return entry;
    }
  }

  /// Calls `finish(i, entry i of op(C) x)`.
  template <bool Moduli, class X, class Finish>
  TEGULA_DEVICE void product(Small<V> c, Op op, const X* x, const Finish& finish) const {
    const bool plain = op == Op::none;
    frame_->group.reduce(
        plain ? c.cols : c.rows, plain ? c.rows : c.cols, from_real<X>(0),
        [&](int l, int i) { return taken<Moduli>(plain ? c(i, l) : conj(c(l, i))) * x[l]; }, finish);
  }

  /// x = op(W) x.
  template <bool Moduli, class X>
  TEGULA_DEVICE void multiply(Op op, X* x) const {
    X* const t = reinterpret_cast<X*>(t_);
    product<Moduli>(w_, op, x, [&](int j, X sum) { t[j] = sum; });
    frame_->group.each(n_, [&](int j) { x[j] = t[j]; });
  }

  /// Overwrites f above h with r above u.
  template <bool Moduli, class X>
  TEGULA_DEVICE void solve_reduced(X* f) const {
    const auto minus = [](X x, X y) { return Moduli ? x + y : x - y; };
    const Small<V> others = g_.leading(others_, n_);
    X* const h = f + m_;
    X* const t = reinterpret_cast<X*>(t_);
    X* const u = reinterpret_cast<X*>(u_);
    product<Moduli>(others, Op::adjoint, f, [&](int j, X sum) { t[j] = minus(f[basis_[j]], h[j]) + sum; });
    product<Moduli>(gram_.from(n_, 0), Op::none, t, [&](int j, X sum) { u[j] = sum; });
    product<Moduli>(others, Op::none, u, [&](int i, X sum) { f[i] = minus(f[i], sum); });
    product<Moduli>(others, Op::adjoint, f, [&](int j, X sum) { t[j] = minus(h[j], sum); });
    frame_->group.each(n_, [&](int j) {
      if constexpr (Moduli) t[j] = smaller(f[basis_[j]] + u[j], t[j]);
      f[basis_[j]] = t[j];
      h[j] = u[j];
    });
  }

  Frame<G>* frame_;
  Small<V> a_;
  int m_ = a_.rows;
  int n_ = a_.cols;
  int others_ = m_ == n_ ? 0 : m_;                  ///< The rows of N, with zeros for the basis.
  Small<N> defect_ = frame_->template padded<N>();  ///< Bounds |E|.
  Small<V> all_ = frame_->padded();                 ///< These three, one under the other:
  Small<V> g_ = all_.leading(m_, n_);               ///< G, and in the end N;
  Small<V> w_ = all_.from(m_, 0).leading(n_, n_);   ///< W;
  Small<V> gram_ = all_.from(m_ + n_, 0);           ///< S^-1 above I, and in the end I above S.
  int* basis_ = frame_->template list<int>();       ///< The pivot row of each column.
  Pivot* pivots_ = frame_->template list<Pivot>();
  V* t_ = frame_->template list<V>();
  V* u_ = frame_->template list<V>();
};
