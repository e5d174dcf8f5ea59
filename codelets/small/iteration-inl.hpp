// eigh by a reduction to a tridiagonal matrix and implicit QR steps. That takes a fifth of the flops of Jacobi's
// method, but one rotation after another, so it is for a group of one thread. The entries are up to about one.

/// Works in the lower triangle, of which `h.a` is all but the first row and the last column. With H = I - tau u u^H
/// and y = tau A u - |tau|^2 (u^H A u) u / 2, H^H A H is A - u y^H - y u^H.
template <class G, class V, class N = RealPart<V>>
void tridiagonalize(Frame<G>& frame, const Reflectors<V>& h, Small<V> a) {
  V* const u = frame.template list<V>();
  V* const y = h.spare;
  for (int k = 0; k < h.count(); ++k) {
    make_reflector(frame.group, h, k);
    const Small<V> rest = a.from(k + 1, k + 1);
    for (int i = 0; i < rest.rows; ++i) {
      u[i] = i == 0 ? from_real<V>(1) : h.a(k + i, k) * h.scale[k];
      y[i] = u[i] * real(rest(i, i));
    }
    N square = 0;
    for (int j = 0; j < rest.rows; ++j) {
      V sum = y[j];
      for (int i = j + 1; i < rest.rows; ++i) {
        sum = sum + (conj(rest(i, j)) * u[i]);
        y[i] = y[i] + (rest(i, j) * u[j]);
      }
      square = square + real(conj(u[j]) * sum);
      y[j] = h.tau[k] * sum;
    }
    const N half = N(0.5) * squared_modulus(h.tau[k]) * square;
    for (int i = 0; i < rest.rows; ++i) y[i] = y[i] - (u[i] * half);
    for (int j = 0; j < rest.rows; ++j) {
      for (int i = j; i < rest.rows; ++i) rest(i, j) = rest(i, j) - (u[i] * conj(y[j])) - (y[i] * conj(u[j]));
    }
  }
}

/// Chases a bulge with Wilkinson's shift down to row `bottom`, and turns the columns of V with it. Where the matrix has
/// split, the bulge dies and a new one is begun. Lanes that are not `active` get the identity.
template <class V, class N, class Mask>
void qr_step(Mask active, int bottom, N* d, N* e, Small<V> v) {
  const N tiny = Format<N>::least_square;
  const N half = (d[bottom - 1] - d[bottom]) * N(0.5);
  const N coupling = e[bottom - 1] * e[bottom - 1];
  const N radius = root((half * half) + coupling + N(Format<N>::least));
  const N shift = d[bottom] - (coupling / (half + choose(half < N(0), -radius, radius)));
  N x = 0;
  N y = 0;
  for (int k = 0; k < bottom; ++k) {
    const N bulge = (x * x) + (y * y);
    const N start = d[k] - shift;
    const auto alive = bulge > tiny;
    const N square = choose(alive, bulge, larger((start * start) + (e[k] * e[k]), tiny));
    x = choose(alive, x, start);
    y = choose(alive, y, e[k]);
    const auto turns = active && square > tiny;
    const N r = root(square);
    const N c = choose(turns, x / r, N(1));
    const N s = choose(turns, y / r, N(0));
    if (k > 0) e[k - 1] = choose(turns && alive, r, e[k - 1]);
    const N change = (s * (d[k + 1] - d[k])) + ((c + c) * e[k]);
    d[k] = d[k] + (s * change);
    d[k + 1] = d[k + 1] - (s * change);
    x = e[k] = (c * change) - e[k];
    if (k + 1 < bottom) {
      y = s * e[k + 1];
      e[k + 1] = c * e[k + 1];
    }
    N* const left = reinterpret_cast<N*>(&v(0, k));  // The rotation is real, so it takes both parts alike.
    N* const right = reinterpret_cast<N*>(&v(0, k + 1));
    for (int i = 0; i < v.rows * (has_imaginary_part<V> ? 2 : 1); ++i) {
      const N turned = (left[i] * c) + (right[i] * s);
      right[i] = (right[i] * c) - (left[i] * s);
      left[i] = turned;
    }
  }
}

/// Finds the values, and the vectors if V has rows, in any order. An entry is dropped beside its neighbours, so that
/// small blocks keep their digits, or beside the whole if that takes long.
template <class G, class V, class N>
void iterate(Frame<G>& frame, Small<V> a, Small<V> v, N* d) {
  using F = Format<N>;
  constexpr int patience = 12;
  const int n = a.rows;
  const Reflectors<V> h = reflectors_in(frame, a.from(1, 0).leading(n - 1, n - 1));
  tridiagonalize(frame, h, a);
  frame.set_identity(v);
  if (v.rows > 1) form_q(frame, h, v.from(1, 1));
  N* const e = frame.template list<N>();
  for (int k = 0; k < n; ++k) d[k] = real(a(k, k));
  for (int k = 0; k + 1 < n; ++k) e[k] = real(a(k + 1, k));

  const N rounding = F::epsilon / 4;
  const N tiny = root(N(4 * F::least_square));
  for (int bottom = n - 1; bottom > 0; --bottom) {
    for (int steps = 0;; ++steps) {
      const auto vanishes = [&](int k) {
        return !(magnitude(e[k]) >
                 larger(rounding * (magnitude(d[k]) + magnitude(d[k + 1])), steps < patience ? tiny : rounding));
      };
      const auto active = !vanishes(bottom - 1);
      if (steps == 10 * patience) frame.fail(active, Status::not_converged);
      if (steps == 10 * patience || !some(active)) break;
      for (int k = 0; k + 1 < bottom; ++k) e[k] = choose(active && vanishes(k), N(0), e[k]);
      qr_step(active, bottom, d, e, v);
    }
  }
}
