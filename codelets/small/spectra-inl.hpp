// eigh and the SVD of one matrix.

/// How a matrix was scaled for Jacobi's method: towards the top of the range, so that its small values keep their
/// digits.
template <class N>
struct Units {
  N exponent;
  N noise;  ///< The rounding error of the smallest entry that is not zero. No scaling of rows or columns needs less.
};

TEGULA_DEVICE inline int bits_of(int count) {
  int bits = 0;
  for (; count > 0; count /= 2) ++bits;
  return bits;
}

template <class G, class V, class N = RealPart<V>>
TEGULA_DEVICE Units<N> scale_to(Frame<G>& frame, int target, Small<V> a) {
  using F = Format<N>;
  const N exponent = N(target) - frame.expect_finite(a, Status::not_finite);
  const Shift shift(exponent);
  const N lowest = -frame.highest(a.rows, a.cols, [&](int i, int j) {
    a(i, j) = shift(a(i, j));
    const N own = exponent_of(a(i, j));
    return choose(own == N(F::bottom), own, -own);
  });
  return {exponent, Shift(lowest)(N(F::epsilon))};
}

template <class N>
TEGULA_DEVICE N number_of(double x) {
  return N(static_cast<typename Format<N>::Lane>(x));
}

/// Sorts values in place, by way of `spare`, and notes where each has gone.
template <class G, class N>
TEGULA_DEVICE void sort(const G& group, int count, bool descending, N* values, N* spare, N* places) {
  group.reduce(
      count, count, N(0),
      [&](int other, int k) {
        const auto before = descending ? values[other] > values[k] : values[other] < values[k];
        const auto tied = values[other] == values[k];
        return choose(other < k ? before || tied : before, N(1), N(0));
      },
      [&](int k, N place) {
        places[k] = place;
        group.scatter(spare, place, 1, values[k]);
      });
  group.each(count, [&](int k) { values[k] = spare[k]; });
}

template <class G, class V>
TEGULA_DEVICE void move_columns(const G& group, const RealPart<V>* places, Small<V> from, Small<V> to) {
  group.each(from.rows, from.cols, [&](int i, int j) { group.scatter(&to(i, 0), places[j], to.ld, from(i, j)); });
}

template <class G, class V, class N>
TEGULA_DEVICE void find_lengths(const G& group, Small<V> a, N* lengths) {  // NOLINT(*-non-const-parameter): written.
  group.reduce(
      a.rows, a.cols, N(0), [&](int i, int j) { return squared_modulus(a(i, j)); },
      [&](int j, N sum) { lengths[j] = root(sum); });
}

/// Undoes the scaling of the values that are wanted, and writes them.
template <class G, class N>
TEGULA_DEVICE void write_values(Frame<G>& frame, const Units<N>& units, N* values, N sweeps) {
  N* const wanted = values + frame.job.first;
  const Shift back(-units.exponent);
  const N exponent =
      frame.highest(frame.job.values, 1, [&](int k, int) { return exponent_of(wanted[k] = back(wanted[k])); });
  frame.fail(exponent > N(Format<N>::top), Status::overflow);
  frame.write_findings(values, sweeps);
}

/// Finds the values, and the vectors if V has rows, in any order. Returns the number of sweeps.
template <class G, class V, class N = RealPart<V>>
TEGULA_DEVICE N diagonalize(Frame<G>& frame, const Units<N>& units, Small<V> a, Small<V> v, N* values) {
  if constexpr (requires { G::lanes; }) {
    if (frame.job.way == SmallJob::Way::by_iteration) {
      iterate(frame, a, v, values);
      return 0;
    }
  }
  const Stopping& stopping = frame.job.stopping;
  const Shift shift(units.exponent);
  const N floor = larger(units.noise, N(Format<N>::least_square));
  const Thresholds<N> limits{number_of<N>(stopping.relative * stopping.relative),
                             larger(floor, shift(number_of<N>(stopping.absolute))),
                             stopping.vanishing < 0 ? N(-1) : shift(number_of<N>(stopping.vanishing))};
  frame.set_identity(v);
  const N sweeps = sweep<true>(frame, limits, a, v);

  // A cosine that rounds to one makes a rotation a little too long, and those errors all have one sign.
  find_lengths(frame.group, v, values);
  frame.group.each(v.rows, v.cols, [&](int i, int j) { v(i, j) = v(i, j) * (N(2) - values[j]); });
  frame.group.each(a.cols, [&](int k) { values[k] = real(a(k, k)); });
  return sweeps;
}

template <class G>
TEGULA_DEVICE void eigh(Frame<G>& frame) {
  using V = typename G::Value;
  using N = typename G::Number;
  const SmallJob& job = frame.job;
  const G& group = frame.group;
  const int n = job.a.rows;
  const Small<V> a = frame.padded();
  const Small<V> v = frame.padded();
  N* const values = frame.template list<N>();
  N* const places = frame.template list<N>();

  group.each(n, n, [&](int i, int j) {
    const V x = i >= j || job.check_hermitian ? frame.load(frame.chunk.a, job.a, i, j) : from_real<V>(0);
    a(i, j) = i == j && !job.check_hermitian ? from_real<V>(real(x)) : x;
  });
  const int target = !job.by_jacobi() ? 0 : Format<N>::top - 4 - bits_of(n);
  const Units<N> units = scale_to(frame, target, a);
  if (job.check_hermitian) {
    const N skew = frame.highest(n, n, [&](int i, int j) { return exponent_of(a(i, j) - conj(a(j, i))); });
    constexpr int half_the_digits = Format<N>::fraction / 2;
    frame.fail(skew > N(target - half_the_digits), Status::not_hermitian);
  }
  group.each_below(n, [&](int i, int j) { a(j, i) = conj(a(i, j)); });

  const N sweeps = diagonalize(frame, units, a, v, values);
  if (!job.reverse) {
    sort(group, n, false, values, frame.template list<N>(), places);
    move_columns(group, places, v, a);
  }
  write_values(frame, units, values, sweeps);
  frame.write(frame.chunk.x, job.x, [&](int i, int j) { return job.reverse ? v(i, n - 1 - j) : a(i, job.first + j); });
}

/// Finds the values in order, and leaves the left vectors in `a`, which has room for all that are wanted, and the right
/// ones in V. Returns the number of sweeps.
template <class G, class V, class N = RealPart<V>>
TEGULA_DEVICE N decompose(Frame<G>& frame, const Units<N>& units, Small<V> a, Small<V> spare, Small<V> v, N* values) {
  const G& group = frame.group;
  const Stopping& stopping = frame.job.stopping;
  const Small<V> columns = a.leading(a.rows, v.cols);
  const N floor = larger(units.noise, Shift(units.exponent)(number_of<N>(stopping.absolute)));
  const Thresholds<N> limits{number_of<N>(stopping.relative * stopping.relative), N(Format<N>::least),
                             larger(floor * floor, N(Format<N>::least_square))};
  frame.set_identity(v);
  const N sweeps = sweep<false>(frame, limits, columns, v);

  const Reflectors<V> h = reflectors_in(frame, spare);
  N* const places = frame.template list<N>();
  find_lengths(group, columns, values);
  sort(group, v.cols, true, values, reinterpret_cast<N*>(h.spare), places);
  move_columns(group, places, v, spare);
  group.each(v.rows, v.cols, [&](int i, int j) { v(i, j) = spare(i, j); });
  if (!frame.job.x.wanted()) return sweeps;

  // Columns that have all been made orthogonal to rounding need only their lengths. Otherwise the Q of their QR is
  // they, where they are orthogonal, and completes the basis where they have vanished.
  const bool tight = stopping.relative <= 16 * Format<N>::epsilon && a.cols == v.cols && v.cols > 0;
  const auto orthogonal =
      frame.is_ok() && (tight ? values[v.cols - 1] * values[v.cols - 1] : N(0)) > N(2) * limits.diagonal;
  move_columns(group, places, columns, spare);
  group.each(v.cols, [&](int j) { places[j] = N(1) / choose(orthogonal, values[j], N(1)); });
  group.each(spare.rows, v.cols, [&](int i, int j) { a(i, j) = spare(i, j) = spare(i, j) * places[j]; });
  if (!some(!orthogonal)) return sweeps;

  frame.normalize_columns(spare, places);
  triangularize(frame, h, orthogonal);
  form_q(frame, h, a);
  group.each(a.rows, v.cols, [&](int i, int j) {
    a(i, j) = choose(orthogonal, Shift(places[j])(spare(i, j)), choose(real(spare(j, j)) < N(0), -a(i, j), a(i, j)));
  });
  return sweeps;
}

template <class G>
TEGULA_DEVICE void svd(Frame<G>& frame) {
  using V = typename G::Value;
  using N = typename G::Number;
  const SmallJob& job = frame.job;
  const Small<V> a = frame.padded();
  const Small<V> spare = frame.padded();
  const Small<V> v = frame.padded();
  N* const values = frame.template list<N>();

  frame.read(frame.chunk.a, job.a, a);
  const int target = !job.by_jacobi() ? 0 : (Format<N>::top - 6 - bits_of(job.a.rows * job.a.cols)) / 2;
  const Units<N> units = scale_to(frame, target, a.leading(job.a.rows, job.a.cols));
  const N sweeps = decompose(frame, units, a, spare, v, values);
  write_values(frame, units, values, sweeps);
  frame.write(frame.chunk.x, job.x, a);
  frame.write(frame.chunk.y, job.y, v);
}
