// Householder QR of a matrix whose columns have sizes of about one, and what follows from it.

/// Reflector k is I - tau[k] v v^H, where v is one and then scale[k] times what lies below a(k, k).
template <class V>
struct Reflectors {
  Small<V> a;
  V* tau;
  V* scale;
  V* spare;

  [[nodiscard]] TEGULA_DEVICE int count() const { return a.rows < a.cols ? a.rows : a.cols; }
};

template <class G, class V = typename G::Value>
TEGULA_DEVICE Reflectors<V> reflectors_in(Frame<G>& frame, Small<V> a) {
  return {a, frame.template list<V>(), frame.template list<V>(), frame.template list<V>()};
}

/// Applies reflector k, or its adjoint, to a C that starts in row k.
template <class G, class V>
TEGULA_DEVICE void reflect(const G& group, const Reflectors<V>& h, int k, Op op, Small<V> c) {
  const V* const below = &h.a(k, k) + 1;
  group.reduce(
      c.rows - 1, c.cols, from_real<V>(0), [&](int i, int j) { return conj(below[i]) * c(i + 1, j); },
      [&](int j, V sum) {
        const V w = (op == Op::none ? h.tau[k] : conj(h.tau[k])) * (c(0, j) + (conj(h.scale[k]) * sum));
        c(0, j) = c(0, j) - w;
        h.spare[j] = h.scale[k] * w;
      });
  group.along(c.rows - 1, c.cols, [&](int j) {
    return [below, x = &c(0, j) + 1, w = h.spare[j]](int i) { x[i] = x[i] - (below[i] * w); };
  });
}

/// Makes reflector k, and leaves its real image on the diagonal. A matrix that is `spared` gets the identity.
template <class G, class V>
TEGULA_DEVICE void make_reflector(const G& group, const Reflectors<V>& h, int k,
                                  typename Frame<G>::Mask spared = Frame<G>::never()) {
  using N = RealPart<V>;
  const Small<V> rest = h.a.from(k, k);
  group.reduce(
      rest.rows - 1, 1, N(0), [&](int i, int) { return squared_modulus(rest(i + 1, 0)); },
      [&](int, N below) {
        const V alpha = rest(0, 0);
        const auto needed = !spared && below + (imag(alpha) * imag(alpha)) > N(Format<N>::least_square);
        const N length = choose(needed, root(below + squared_modulus(alpha)), N(1));
        const N beta = choose(real(alpha) < N(0), length, -length);
        const V difference = alpha - from_real<V>(beta);
        h.tau[k] = choose(needed, difference / -beta, from_real<V>(0));
        h.scale[k] = reciprocal(difference);
        rest(0, 0) = choose(spared, alpha, from_real<V>(choose(needed, beta, real(alpha))));
      });
}

/// Leaves R in the upper triangle, with a real diagonal.
template <class G, class V>
TEGULA_DEVICE void triangularize(Frame<G>& frame, const Reflectors<V>& h,
                                 typename Frame<G>::Mask spared = Frame<G>::never()) {
  for (int k = 0; k < h.count(); ++k) {
    make_reflector(frame.group, h, k, spared);
    reflect(frame.group, h, k, Op::adjoint, h.a.from(k, k + 1));
  }
}

/// C = op(Q) C.
template <class G, class V>
TEGULA_DEVICE void apply_q(Frame<G>& frame, const Reflectors<V>& h, Op op, Small<V> c) {
  for (int step = 0; step < h.count(); ++step) {
    const int k = op == Op::none ? h.count() - 1 - step : step;
    reflect(frame.group, h, k, op, c.from(k, 0));
  }
}

/// The leading columns of Q, at least one for each reflector.
template <class G, class V>
TEGULA_DEVICE void form_q(Frame<G>& frame, const Reflectors<V>& h, Small<V> q) {
  frame.set_identity(q);
  for (int k = h.count() - 1; k >= 0; --k) reflect(frame.group, h, k, Op::none, q.from(k, k));
}

/// C = op(R)^-1 C. An upper triangular C may say so.
template <class G, class V>
TEGULA_DEVICE void substitute(Frame<G>& frame, Small<V> r, Op op, Small<V> c, bool triangular = false) {
  const bool upwards = op == Op::none;
  for (int step = 0; step < r.cols; ++step) {
    const int k = upwards ? r.cols - 1 - step : step;
    const Small<V> x = c.from(0, triangular ? k : 0);
    frame.group.each(x.cols, [&](int j) { x(k, j) = x(k, j) / real(r(k, k)); });
    frame.group.along(r.cols - 1 - step, x.cols, [&](int j) {
      return [=, known = x(k, j)](int i) {
        V& entry = x(upwards ? i : k + 1 + i, j);
        entry = entry - ((upwards ? r(i, k) : conj(r(k, k + 1 + i))) * known);
      };
    });
  }
}
