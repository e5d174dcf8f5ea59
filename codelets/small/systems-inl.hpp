// The QR of one matrix, and a solve by it.

template <class G>
TEGULA_DEVICE void qr(Frame<G>& frame) {
  using V = typename G::Value;
  using N = typename G::Number;
  const SmallJob& job = frame.job;
  const Small<V> a = frame.sheet();
  const Small<V> q = frame.sheet();
  N* const exponents = frame.template list<N>();
  const Reflectors<V> h = reflectors_in(frame, a);

  frame.read(frame.chunk.a, job.a, a);
  frame.expect_finite(a, Status::not_finite);
  frame.normalize_columns(a, exponents);
  triangularize(frame, h);
  if (job.x.wanted()) form_q(frame, h, q);
  frame.group.along(job.y.rows, a.cols, [&](int j) {
    return [j, r = &a(0, j), shift = Shift(exponents[j])](int i) { r[i] = i <= j ? shift(r[i]) : from_real<V>(0); };
  });
  frame.expect_finite(a.leading(job.y.rows, a.cols), Status::overflow);
  frame.write_findings(exponents);
  frame.write(frame.chunk.x, job.x, q);
  frame.write(frame.chunk.y, job.y, a);
}

/// One over the Frobenius norm of R^-1 and the mean length of R's columns.
template <class G, class V, class N = RealPart<V>>
TEGULA_DEVICE N reciprocal_condition(Frame<G>& frame, Small<V> r, Small<V> inverse) {
  const auto squares = [&](Small<V> a) {
    return frame.total(a.cols, a.cols, N(0), [&](int i, int j) { return i <= j ? squared_modulus(a(i, j)) : N(0); });
  };
  frame.set_identity(inverse);
  substitute(frame, r, Op::none, inverse, true);
  const N rcond = root(N(r.cols) / (squares(r) * squares(inverse)));
  return r.cols == 0 ? N(1) : choose(rcond > N(0), rcond, N(0));
}

// Only those lines are scaled whose units leave the solution as it is: the short ones, or both kinds of a square
// matrix.
template <class G>
TEGULA_DEVICE void solve(Frame<G>& frame) {
  using V = typename G::Value;
  using N = typename G::Number;
  const SmallJob& job = frame.job;
  const G& group = frame.group;
  const Small<V> a = frame.sheet();
  const Small<V> c = frame.sheet();
  const Small<V> inverse = frame.sheet();
  const Small<V> b = c.leading(job.b.rows, c.cols);
  const Small<V> x = c.leading(job.x.rows, c.cols);
  N* const rows = frame.template list<N>();
  N* const cols = frame.template list<N>();
  N* const sides = frame.template list<N>();
  const Reflectors<V> h = reflectors_in(frame, a);

  frame.read(frame.chunk.a, job.a, a);
  frame.read(frame.chunk.b, job.b, b);
  frame.expect_finite(a, Status::not_finite);
  frame.expect_finite(b, Status::not_finite);

  const bool square = a.rows == a.cols;
  const auto of_row = [&](int i) { return square ? rows[i] : N(0); };
  const auto of_equation = [&](int i) { return job.wide ? cols[i] : of_row(i); };
  if (square) frame.highest_of_each(a.cols, a.rows, rows, [&](int j, int i) { return exponent_of(a(i, j)); });
  frame.highest_of_each(a.rows, a.cols, cols, [&](int i, int j) { return exponent_of(a(i, j)) - of_row(i); });
  frame.highest_of_each(b.rows, b.cols, sides, [&](int i, int j) { return exponent_of(b(i, j)) - of_equation(i); });
  group.each(a.rows, a.cols, [&](int i, int j) { a(i, j) = Shift(-of_row(i) - cols[j])(a(i, j)); });
  group.each(c.rows, c.cols, [&](int i, int j) {
    c(i, j) = i < b.rows ? Shift(-of_equation(i) - sides[j])(b(i, j)) : from_real<V>(0);
  });

  triangularize(frame, h);
  const N rcond = reciprocal_condition(frame, a, inverse);
  frame.fail(!(rcond > number_of<N>(job.least_rcond)), Status::singular);
  if (!job.wide) apply_q(frame, h, Op::adjoint, c);
  substitute(frame, a, job.wide ? Op::adjoint : Op::none, c);
  if (job.wide) apply_q(frame, h, Op::none, c);

  group.each(x.rows, x.cols, [&](int i, int j) { x(i, j) = Shift(sides[j] - (job.wide ? N(0) : cols[i]))(x(i, j)); });
  frame.expect_finite(x, Status::overflow);
  frame.write_findings(&rcond);
  frame.write(frame.chunk.x, job.x, x);
}
