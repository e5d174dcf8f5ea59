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

/// The diagonal of U, negated where rows were swapped. Lanes differ in their pivots, so the pivot's row is picked out
/// by a sum, and the first row takes its place during the update.
template <class G, class V, class N = RealPart<V>>
TEGULA_DEVICE void find_signed_pivots(Frame<G>& frame, Small<V> a, V* pivots) {
  const G& group = frame.group;
  V* const u = frame.template list<V>();
  V* const l = frame.template list<V>();
  auto* const largest = frame.template list<LargestRow<N>>();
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
  }
}

// The product is kept as a fraction and an exponent, since it need not be in range.
template <class G>
TEGULA_DEVICE void determinant(Frame<G>& frame) {
  using V = typename G::Value;
  using N = typename G::Number;
  const G& group = frame.group;
  const Small<V> a = frame.padded();
  const int n = a.rows;
  N* const rows = frame.template list<N>();
  N* const cols = frame.template list<N>();
  V* const pivots = frame.template list<V>();

  frame.read(frame.chunk.a, frame.job.a, a);
  frame.expect_finite(a, Status::not_finite);
  frame.highest_of_each(n, n, rows, [&](int j, int i) { return exponent_of(a(i, j)); });
  frame.highest_of_each(n, n, cols, [&](int i, int j) { return exponent_of(a(i, j)) - rows[i]; });
  group.each(n, n, [&](int i, int j) { a(i, j) = Shift(-rows[i] - cols[j])(a(i, j)); });
  find_signed_pivots(frame, a, pivots);
  frame.expect_finite({pivots, n, 1, n}, Status::overflow);

  V fraction = from_real<V>(1);
  N exponent = 0;
  const auto normalized = [&](V x) {
    const N own = exponent_or_zero(x);
    exponent = exponent + own;
    return Shift(-own)(x);
  };
  for (int k = 0; k < n; ++k) {
    exponent = exponent + rows[k] + cols[k];
    fraction = normalized(fraction * normalized(pivots[k]));
  }
  const N found[]{real(fraction), imag(fraction), exponent};  // NOLINT(*-c-arrays): for devices too.
  frame.write_findings(found);
}
