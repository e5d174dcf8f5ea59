// The determinant of one matrix, by elimination with partial pivoting.

/// Makes a sum the choice of a pivot.
template <class N>
struct LargestRow {
  N size;
  N row;

  TEGULA_DEVICE LargestRow operator+(LargestRow other) const {
    const auto replaced = other.size > size;
    return {choose(replaced, other.size, size), choose(replaced, other.row, row)};
  }
};

/// Zero stays as it is.
template <class V, class N = RealPart<V>>
TEGULA_DEVICE N exponent_or_zero(V x) {
  const N exponent = exponent_of(x);
  return choose(exponent == N(Format<N>::bottom), N(0), exponent);
}

/// It is one where the two are equal, so equal rows cancel.
template <class V, class N = RealPart<V>>
TEGULA_DEVICE V multiplier(V entry, V pivot) {
  const Shift shift(-exponent_or_zero(pivot));
  const V divisor = choose(abs1(pivot) == N(0), from_real<V>(1), shift(pivot));
  if constexpr (has_imaginary_part<V>) {
    const V quotient = shift(entry) * conj(divisor) / squared_modulus(divisor);
    return choose(abs1(entry - pivot) == N(0), from_real<V>(1), quotient);
  } else {
    return shift(entry) / divisor;
  }
}

/// Leaves U, and gives its diagonal, negated where rows were swapped. Lanes differ in their pivots, so the pivot's row
/// is picked out by a sum, and the first row takes its place during the update. `spare` has three lists.
template <class G, class V, class N = RealPart<V>>
TEGULA_DEVICE void find_signed_pivots(Frame<G>& frame, Small<V> a, V* pivots, V* spare) {
  const G& group = frame.group;
  V* const u = spare;
  V* const l = u + a.rows;
  auto* const largest = reinterpret_cast<LargestRow<N>*>(l + a.rows);
  for (int k = 0; k < a.rows; ++k) {
    const Small<V> rest = a.from(k, k);
    const int below = rest.rows - 1;
    group.reduce(
        rest.rows, 1, LargestRow<N>{0, 0}, [&](int i, int) { return LargestRow<N>{abs1(rest(i, 0)), N(i)}; },
        [&](int, LargestRow<N> found) { *largest = found; });
    const N row = largest->row;
    group.reduce(
        rest.rows, rest.cols, from_real<V>(0),
        [&](int i, int j) { return choose(N(i) == row, rest(i, j), from_real<V>(0)); },
        [&](int j, V entry) { u[j] = entry; });
    const auto swapped = [&](int i, int j) { return choose(N(i) == row, rest(0, j), rest(i, j)); };
    group.each(rest.rows, [&](int i) {
      if (i == 0) pivots[k] = choose(row == N(0), u[0], -u[0]);
      l[i] = multiplier(swapped(i, 0), u[0]);
    });
    group.each(below, below, [&](int i, int j) { rest(i + 1, j + 1) = swapped(i + 1, j + 1) - (l[i + 1] * u[j + 1]); });
    group.each(rest.cols, [&](int j) { rest(0, j) = u[j]; });
  }
}

/// Adds to the exponents of the columns how far each unknown of U x = b is under the largest, for an irregular b.
template <class G, class V, class N>
TEGULA_DEVICE void follow_unknowns(Frame<G>& frame, Small<V> u, V* x, N* cols) {
  using F = Format<N>;
  const G& group = frame.group;
  const int n = u.rows;
  group.each(n, [&](int k) { x[k] = from_real<V>(root(N(k + 2))); });
  for (int k = n - 1; k >= 0; --k) {
    const V pivot = choose(abs1(u(k, k)) > N(F::epsilon * F::epsilon), u(k, k), from_real<V>(F::epsilon * F::epsilon));
    group.each(1, [&](int) { x[k] = multiplier(x[k], pivot); });
    group.each(k, [&](int i) { x[i] = x[i] - (u(i, k) * x[k]); });
  }
  const N most = frame.highest(n, 1, [&](int k, int) { return exponent_of(x[k]); });
  group.each(n, [&](int k) { cols[k] = cols[k] + smaller(most - exponent_of(x[k]), N(2 * F::fraction)); });
}

/// It is a fraction times a power of two, since it need not be in range.
template <class V, class N = RealPart<V>>
struct Product {
  V fraction;
  N exponent;

  TEGULA_DEVICE void multiply(V x) { fraction = normalized(fraction * normalized(x)); }

  TEGULA_DEVICE V normalized(V x) {
    const N own = exponent_or_zero(x);
    exponent = exponent + own;
    return Shift(-own)(x);
  }
};

// In a sparse matrix whose units are far apart, equilibration can leave the pivots tiny, and rounding errors can take
// their place. Such a matrix is scaled by the sizes of its unknowns and factored again, as in
// `algorithms/solve/determinant.hpp`. The product with the largest least pivot is kept, but a zero is not traded for
// rounding errors.
template <class G>
TEGULA_DEVICE void determinant(Frame<G>& frame) {
  using V = typename G::Value;
  using N = typename G::Number;
  using F = Format<N>;
  constexpr int most_tries = 8;
  constexpr int small_pivot_bits = 10;
  constexpr int lost_pivot_bits = F::fraction * 3 / 4;
  constexpr int far_apart_bits = F::fraction / 4;
  const G& group = frame.group;
  const Small<V> a = frame.padded();
  const int n = a.rows;
  N* const rows = frame.template list<N>();
  N* const cols = frame.template list<N>();
  V* const pivots = frame.template list<V>();
  V* const spare = frame.template list<V[3]>()[0];  // NOLINT(*-c-arrays): for devices too.
  group.each(n, [&](int k) { cols[k] = 0; });

  Product<V> best{from_real<V>(1), 0};
  N fewest_bits = -2 * F::bottom;
  auto open = !frame.never();
  for (int tries = 0; tries < most_tries && some(open); ++tries) {
    if (tries > 0) follow_unknowns(frame, a, spare, cols);
    frame.read(frame.chunk.a, frame.job.a, a);
    frame.expect_finite(a, Status::not_finite);
    frame.highest_of_each(n, n, rows, [&](int j, int i) { return exponent_of(a(i, j)) - cols[j]; });
    frame.highest_of_each(n, n, cols, [&](int i, int j) { return exponent_of(a(i, j)) - rows[i]; });
    group.each(n, n, [&](int i, int j) { a(i, j) = Shift(-rows[i] - cols[j])(a(i, j)); });
    find_signed_pivots(frame, a, pivots, spare);

    Product<V> product{from_real<V>(1), 0};
    N bits = 0;
    N highest_row = F::bottom;
    N lowest_row = -F::bottom;
    for (int k = 0; k < n; ++k) {
      product.multiply(pivots[k]);
      product.exponent = product.exponent + rows[k] + cols[k];
      bits = larger(bits, -exponent_of(pivots[k]));
      highest_row = larger(highest_row, rows[k]);
      lowest_row = smaller(lowest_row, rows[k]);
    }
    const auto was_zero = abs1(best.fraction) == N(0);
    const auto better = open && bits < choose(was_zero, N(lost_pivot_bits), fewest_bits);
    best = {choose(better, product.fraction, best.fraction), choose(better, product.exponent, best.exponent)};
    fewest_bits = choose(better, bits, fewest_bits);
    open = open && fewest_bits > N(small_pivot_bits) && highest_row - lowest_row > N(tries == 0 ? far_apart_bits : -1);
  }
  frame.fail(!(abs1(best.fraction) < N(F::infinity)), Status::overflow);
  const N found[]{real(best.fraction), imag(best.fraction), best.exponent};  // NOLINT(*-c-arrays): for devices too.
  frame.write_findings(found);
}
