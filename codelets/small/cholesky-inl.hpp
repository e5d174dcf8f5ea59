// The Cholesky factor of one matrix.

/// L takes the place of the lower triangle, as in `potf2`.
template <class G, class V, class N = RealPart<V>>
TEGULA_DEVICE void factor_definite(Frame<G>& frame, Small<V> a) {
  const G& group = frame.group;
  for (int k = 0; k < a.rows; ++k) {
    const Small<V> rest = a.from(k, k);
    const N pivot = real(rest(0, 0));
    frame.fail(!(pivot > N(0)), Status::not_positive_definite);
    group.each(rest.rows - 1, [&, length = root(pivot)](int i) { rest(i + 1, 0) = rest(i + 1, 0) / length; });
    group.each_below(rest.rows,
                     [&](int i, int j) { rest(i, j + 1) = rest(i, j + 1) - (rest(i, 0) * conj(rest(j + 1, 0))); });
  }
  group.each(a.rows, [&](int k) { a(k, k) = from_real<V>(root(real(a(k, k)))); });
}

// It is scaled to a diagonal of about one, so that no pivot is subnormal.
template <class G>
TEGULA_DEVICE void cholesky(Frame<G>& frame) {
  using V = typename G::Value;
  using N = typename G::Number;
  const SmallJob& job = frame.job;
  const G& group = frame.group;
  const Small<V> a = frame.padded();
  N* const exponents = frame.template list<N>();

  group.each(a.rows, a.cols, [&](int i, int j) {
    const V x = i >= j ? frame.load(frame.chunk.a, job.a, i, j) : from_real<V>(0);
    a(i, j) = i == j ? from_real<V>(real(x)) : x;
  });
  frame.expect_finite(a, Status::not_finite);
  group.each(a.rows, [&](int k) { exponents[k] = exponent_of(root(magnitude(real(a(k, k))))); });
  group.each(a.rows, a.cols, [&](int i, int j) { a(i, j) = Shift(-exponents[i] - exponents[j])(a(i, j)); });
  factor_definite(frame, a);
  frame.write_findings(exponents);
  frame.write(frame.chunk.x, job.x, [&](int i, int j) { return Shift(exponents[i])(a(i, j)); });
}
