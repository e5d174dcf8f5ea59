// The first pass of a solve: Householder QR, and refinement with residuals in doubled precision.
//
// The solution that the factors give is off by at most `rate` times its norm, where `rate` is the backward error of the
// QR times the condition number. That holds for each correction too, so the last one bounds the error of every unknown.
// The norm is that of the augmented system, with r counted in units of the least singular value.
//
// A matrix is done when that bound is a few roundings of the largest unknown in the caller's units, and leaves each
// unknown nearly all its digits. The others are left `not_converged`, for `hard_systems-inl.hpp`.

/// The Frobenius norm of an upper triangle.
template <class G, class V, class N = RealPart<V>>
TEGULA_DEVICE N norm_of_triangle(const Frame<G>& frame, Small<V> r) {
  return root(
      frame.total(r.cols, r.cols, N(0), [&](int i, int j) { return i <= j ? squared_modulus(r(i, j)) : N(0); }));
}

/// Overwrites f above g with r above y. A square system has no g, and its r is zero.
template <class G, class V>
TEGULA_DEVICE void solve_by_qr(Frame<G>& frame, const Reflectors<V>& h, Small<V> sides) {
  const Small<V> f = sides.leading(h.a.rows, sides.cols);
  const Small<V> g = sides.from(h.a.rows, 0);
  const bool square = f.rows == g.rows;
  if (!square) substitute(frame, h.a, Op::adjoint, g);
  apply_q(frame, h, Op::adjoint, f);
  frame.group.each(g.rows, g.cols, [&](int i, int c) {
    const V known = square ? from_real<V>(0) : g(i, c);
    g(i, c) = f(i, c) - known;
    f(i, c) = known;
  });
  substitute(frame, h.a, Op::none, g);
  if (!square) apply_q(frame, h, Op::none, f);
}

template <class G>
TEGULA_DEVICE void solve(Frame<G>& frame) {
  using V = typename G::Value;
  using N = typename G::Number;
  using F = Format<N>;
  constexpr int most_steps = 8;
  const SmallJob& job = frame.job;
  const G& group = frame.group;
  const Augmented<G> system(frame);
  const int m = system.m;
  const int n = system.n;
  const int k = system.b.cols;
  const Small<V> z = frame.padded();
  const Small<V> d = frame.padded();
  const Small<N> terms = frame.template padded<N>();
  const Reflectors<V> h = reflectors_in(frame, frame.padded());
  const Small<V> inverse = frame.padded();
  const Small<V> x = z.from(system.first_wanted, 0).leading(system.wanted, k);
  N* const errors = frame.template list<N>();  // For each right-hand side: the bound for every unknown,
  N* const sizes = frame.template list<N>();   // and the largest unknown, in the largest of the caller's units.

  system.equilibrate();
  group.each(m, n, [&](int i, int j) { h.a(i, j) = system.a(i, j); });
  triangularize(frame, h);
  frame.set_identity(inverse);
  substitute(frame, h.a, Op::none, inverse, true);
  const N gain = norm_of_triangle(frame, inverse);
  const N norm = norm_of_triangle(frame, h.a);
  N found[SmallJob::solve_values] = {N(1), N(F::infinity), N(1)};  // NOLINT(*-c-arrays): for devices too.
  if (n > 0) found[SmallJob::rcond] = choose(norm * gain > N(0), root(N(n)) / (norm * gain), N(0));
  frame.fail(!(found[SmallJob::rcond] > number_of<N>(job.least_rcond)), Status::singular);
  // The roundings of a long sum add up like a random walk, unless its terms are all alike.
  const N perturbation = norm * (N(4) + root(N(m)) + (N(m) / N(8))) * N(F::epsilon);
  const N rate = perturbation * gain;
  const auto converges = rate < N(0.25);

  const N unit = frame.highest(k == 0 ? 0 : x.rows, 1, [&](int i, int) { return system.of_x(i, 0); });
  group.each(z.rows, k, [&](int i, int c) {
    z(i, c) = from_real<V>(0);
    d(i, c) = system.side(i, c);
  });
  group.each(k, [&](int c) { errors[c] = F::infinity; });

  // A lane that has stopped keeps its z and its errors, and so all that follows from them.
  auto going = converges;
  auto done = frame.never();
  N spread = F::infinity;
  N before = F::infinity;
  for (int step = 0; step < most_steps && some(going); ++step) {
    solve_by_qr(frame, h, d);
    group.reduce(
        z.rows, k, N(0),
        [&](int i, int c) {
          z(i, c) = choose(going, z(i, c) + d(i, c), z(i, c));
          const N size = abs1(d(i, c)) + (abs1(z(i, c)) * N(F::epsilon));
          return size * size * (i < m ? gain * gain : N(1));
        },
        [&](int c, N sum) { errors[c] = choose(going, root(sum) * (system.wide ? perturbation : rate), errors[c]); });
    system.find_residuals(0, z, d, terms);

    group.reduce(
        x.rows, k, Largest<N>{0},
        [&](int i, int c) { return Largest<N>{Shift(system.of_x(i, 0) - unit)(abs1(x(i, c)))}; },
        [&](int c, Largest<N> most) { sizes[c] = most.value; });
    const N bound = frame.largest(k, 1, [&](int c, int) { return relative_bound(errors[c], sizes[c]); });
    // The worst relative error of an unknown.
    spread = frame.largest(x.rows, k, [&](int i, int c) { return relative_bound(errors[c], abs1(x(i, c))); });
    const N now = frame.largest(k, 1, [&](int c, int) { return errors[c]; });
    found[SmallJob::error_bound] = choose(converges, bound + N(F::epsilon), N(F::infinity));
    done = converges && (job.refine ? bound < N(4 * F::epsilon) && spread < N(4096 * F::epsilon) : bound < N(0.01));
    going = going && now < before / N(2) && !(job.refine ? done && spread < N(16 * F::epsilon) : done);
    before = now;
  }
  // Relative errors in the unknowns can be blamed on the columns of A.
  if (some(converges))
    found[SmallJob::backward_error] = smaller(system.backward_error(z, d, terms), spread + N(F::epsilon));

  // An unknown that leaves the range of normal numbers may lose digits.
  const N escaped = frame.largest(x.rows, k, [&](int i, int c) {
    const N exponent = exponent_of(x(i, c)) + system.of_x(i, c);
    x(i, c) = Shift(system.of_x(i, c))(x(i, c));
    return choose(exponent > N(F::bottom / 2) && magnitude(exponent) > N(F::top - 2), N(1), N(0));
  });
  found[SmallJob::error_bound] = choose(escaped > N(0), N(F::infinity), found[SmallJob::error_bound]);
  frame.fail(!done || escaped > N(0), Status::not_converged);
  frame.write_findings(found);
  frame.write(frame.chunk.x, job.x, x);
}
