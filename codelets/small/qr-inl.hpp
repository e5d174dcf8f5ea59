// The QR of one matrix.

template <class G>
TEGULA_DEVICE void qr(Frame<G>& frame) {
  using V = typename G::Value;
  using N = typename G::Number;
  const SmallJob& job = frame.job;
  const Small<V> a = frame.padded();
  const Small<V> q = frame.padded();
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
