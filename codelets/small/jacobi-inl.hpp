// Jacobi's method: two-sided for a Hermitian matrix, and one-sided for the columns of any other.

/// A round of a round-robin tournament. Players whose numbers add up to twice that of the round, modulo an odd size,
/// meet. The one who is left over meets the last of an even number, or else rests.
struct Round {
  int players;
  int number;

  [[nodiscard]] TEGULA_DEVICE int pairs() const { return players / 2; }
  [[nodiscard]] TEGULA_DEVICE int rounds() const { return (players - 1) | 1; }
  [[nodiscard]] TEGULA_DEVICE int p(int pair) const { return wrapped(number + offset(pair)); }
  [[nodiscard]] TEGULA_DEVICE int q(int pair) const {
    return offset(pair) == 0 ? players - 1 : wrapped(number + rounds() - offset(pair));
  }

 private:
  [[nodiscard]] TEGULA_DEVICE int offset(int pair) const { return pair + (players % 2); }
  [[nodiscard]] TEGULA_DEVICE int wrapped(int k) const { return k < rounds() ? k : k - rounds(); }
};

/// The Hermitian matrix of a pair.
template <class V>
struct Pair {
  RealPart<V> pp;
  RealPart<V> qq;
  V pq;

  TEGULA_DEVICE Pair operator+(const Pair& other) const { return {pp + other.pp, qq + other.qq, pq + other.pq}; }
};

/// `Stopping`, in the units of the working matrix.
template <class N>
struct Thresholds {
  N squared_relative;
  N off_diagonal;
  N diagonal;
};

template <class V>
struct Rotation {
  using N = RealPart<V>;

  V s;
  N c;
  N shift;  ///< What moves from one diagonal entry to the other.
  N rest;   ///< The share of the off-diagonal entry that stays: one for the identity, and else zero.

  /// The first half of finding the smaller of the two that make a pair diagonal: the pair, scaled to about one so that
  /// it may be squared, in place of the sine and the cosine.
  TEGULA_DEVICE static Rotation begun(const Pair<V>& pair, const Thresholds<N>& limits) {
    const N half_gap = (pair.qq * N(0.5)) - (pair.pp * N(0.5));
    const N size = larger(magnitude(real(pair.pq)), magnitude(imag(pair.pq)));
    const N unit = N(1) / larger(larger(size, magnitude(half_gap)), N(Format<N>::least));
    const N gap = half_gap * unit;
    const V coupling = pair.pq * unit;
    const N weight = real(conj(coupling) * pair.pq);
    const N high = larger(magnitude(pair.pp), magnitude(pair.qq));
    const N low = smaller(magnitude(pair.pp), magnitude(pair.qq));
    const auto needed =
        size > limits.off_diagonal && low > limits.diagonal && weight > limits.squared_relative * (high * unit) * low;
    return {coupling, gap, weight, choose(needed, N(0), N(1))};
  }

  /// The second half.
  [[nodiscard]] TEGULA_DEVICE Rotation completed() const {
    const V coupling = s;
    const N gap = c;
    const auto needed = rest == N(0);
    if (!some(needed)) return {from_real<V>(0), N(1), N(0), N(1)};

    const N radius = root((gap * gap) + squared_modulus(coupling));
    const N factor = choose(needed, N(1) / (gap + choose(gap < N(0), -radius, radius)), N(0));
    const V tangent = coupling * factor;
    const N cosine = N(1) / root(N(1) + squared_modulus(tangent));
    return {tangent * cosine, cosine, shift * factor, rest};
  }

  /// From the right, to two entries of a row; and as its adjoint from the left, to two of a column.
  TEGULA_DEVICE void columns(V& p, V& q) const { turn(s, p, q, p, q); }
  TEGULA_DEVICE void rows(V& p, V& q) const { turn(conj(s), p, q, p, q); }

 private:
  TEGULA_DEVICE void turn(V sine, V x, V y, V& p, V& q) const {
    p = (x * c) - (conj(sine) * y);
    q = (y * c) + (sine * x);
  }
};

template <class G, class V>
TEGULA_DEVICE void rotate_columns(const G& group, Round round, const Rotation<V>* rotations, Small<V> a) {
  if (a.rows == 0) return;
  group.along(a.rows, round.pairs(), [&](int k) {
    return [rotation = rotations[k], p = &a(0, round.p(k)), q = &a(0, round.q(k))](int i) {
      rotation.columns(p[i], q[i]);
    };
  });
}

/// Both sides at once, in blocks of 2 x 2.
template <class G, class V>
TEGULA_DEVICE void rotate_hermitian(const G& group, Round round, const Rotation<V>* rotations, Small<V> a) {
  const auto set = [a](int i, int j, V x) {
    a(i, j) = x;
    a(j, i) = conj(x);
  };
  group.each_below(round.pairs(), [&](int i, int j) {
    const int pi = round.p(i);
    const int qi = round.q(i);
    const int pj = round.p(j);
    const int qj = round.q(j);
    V pp = a(pi, pj);
    V pq = a(pi, qj);
    V qp = a(qi, pj);
    V qq = a(qi, qj);
    rotations[j].columns(pp, pq);
    rotations[j].columns(qp, qq);
    rotations[i].rows(pp, qp);
    rotations[i].rows(pq, qq);
    set(pi, pj, pp);
    set(pi, qj, pq);
    set(qi, pj, qp);
    set(qi, qj, qq);
  });
  group.each(round.pairs(), [&](int k) {
    const Rotation<V>& rotation = rotations[k];
    const int p = round.p(k);
    const int q = round.q(k);
    a(p, p) = from_real<V>(real(a(p, p)) - rotation.shift);
    a(q, q) = from_real<V>(real(a(q, q)) + rotation.shift);
    set(p, q, a(p, q) * rotation.rest);
    if (round.players % 2 == 0) return;
    V rp = a(round.number, p);
    V rq = a(round.number, q);
    rotation.columns(rp, rq);
    set(round.number, p, rp);
    set(round.number, q, rq);
  });
}

/// Rotates the columns of V along with A until a sweep finds nothing to do, and returns the number of those before it.
/// A lane that has converged gets the identity from then on, so its neighbours change nothing in its result.
template <bool Hermitian, class G, class V, class N = RealPart<V>>
TEGULA_DEVICE N sweep(Frame<G>& frame, const Thresholds<N>& limits, Small<V> a, Small<V> v) {
  const G& group = frame.group;
  auto* const rotations = frame.template list<Rotation<V>>();
  const auto never = Frame<G>::never();
  // In short loops of their own, a core overlaps the roots and divisions of several pairs.
  constexpr bool in_halves = requires { G::lanes; };
  N sweeps = 0;
  for (int left = frame.job.stopping.most_sweeps;; --left) {
    auto moved = never;
    for (Round round{a.cols, 0}; round.number < round.rounds(); ++round.number) {
      auto moves = never;
      const auto plan = [&](int k, const Pair<V>& pair) {
        rotations[k] = Rotation<V>::begun(pair, limits);
        if constexpr (!in_halves) rotations[k] = rotations[k].completed();
        moves = moves || rotations[k].rest == N(0);
      };
      if constexpr (Hermitian) {
        group.each(round.pairs(), [&](int k) {
          plan(k, {real(a(round.p(k), round.p(k))), real(a(round.q(k), round.q(k))), a(round.p(k), round.q(k))});
        });
      } else {
        const auto products = [&](int i, int k) {
          const V& p = a(i, round.p(k));  // GCC would keep a constant copy in memory.
          const V& q = a(i, round.q(k));
          return Pair<V>{squared_modulus(p), squared_modulus(q), conj(p) * q};
        };
        group.reduce(a.rows, round.pairs(), Pair<V>{N(0), N(0), from_real<V>(0)}, products, plan);
      }
      moves = group.anywhere(moves);
      moved = moved || moves;
      if (!some(moves) || left == 0) continue;
      if constexpr (in_halves) group.each(round.pairs(), [&](int k) { rotations[k] = rotations[k].completed(); });
      Hermitian ? rotate_hermitian(group, round, rotations, a) : rotate_columns(group, round, rotations, a);
      rotate_columns(group, round, rotations, v);
    }
    if (left == 0) frame.fail(moved, Status::not_converged);
    if (left == 0 || !some(moved)) return sweeps;
    sweeps = sweeps + choose(moved, N(1), N(0));
  }
}
