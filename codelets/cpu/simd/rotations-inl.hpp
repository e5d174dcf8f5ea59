// Givens rotations of rows. Included once per instruction set.
//
// The rows lie in the columns of a padded block, so that a rotation runs over whole vectors.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// A rotation, ready for use, and the row of the top block that it acts on.
template <Scalar T>
struct Turn {
  Index row;
  Real<T> c;
  T s;

  Turn(Index j, T tangent, Op op) : row(j) {
    const Rotation<Real<T>> rotation = Tangent<Real<T>>{std::real(tangent), std::imag(tangent)}.rotation();
    c = rotation.c;
    s = from_parts<T>(rotation.s_re, rotation.s_im) * Real<T>(op == Op::none ? -1 : 1);
  }

  HWY_INLINE void operator()(Pack<T>& x, Pack<T>& y) const {
    const auto cosine = hn::Set(typename Pack<T>::Tag(), c);
    const Pack<T> sine = Pack<T>::of(s);
    Pack<T> turned = x.times(cosine);
    turned.add_conjugate_product(sine, y);
    y = y.times(cosine);
    y.subtract_product(sine, x);
    x = turned;
  }
};

template <Scalar T>
void annihilate(bool seed, Block<T> r, Block<const T> a, Block<T> rotations) {
  using R = Real<T>;
  constexpr Index lanes = Pack<T>::lanes;
  const Index w = r.cols;
  // The rows of R without their diagonal entries, and then the row that is being folded in.
  const PaddedMemory<T> memory(w, w + 1);
  const PaddedBlock<T> rows = memory.zeros(w, w + 1);
  std::vector<R> storage(static_cast<std::size_t>(w));
  R* const diagonal = storage.data();
  for (Index k = 0; k < w && !seed; ++k) {
    diagonal[k] = std::real(r(k, k));
    for (Index j = 0; j < k; ++j) rows.set(k, j, r(j, k));
  }

  for (Index i = 0; i < a.rows; ++i) {
    for (Index k = 0; k < w; ++k) rows.set(k, w, a(i, k));
    for (Index j = 0; j < w; ++j) {
      const T g = rows.get(j, w);
      rotations(i, j) = 0;
      if (g == T{0} && (!seed || i != j)) continue;
      const auto tangent = Tangent<R>::of(diagonal[j], std::real(g), std::imag(g));
      rotations(i, j) = from_parts<T>(tangent.re, tangent.im);
      const Turn<T> turn(j, rotations(i, j), Op::adjoint);
      diagonal[j] = (turn.c * diagonal[j]) + (std::real(turn.s) * std::real(g)) + (std::imag(turn.s) * std::imag(g));
      rows.set(j, w, 0);
      for (Index k = (j + 1) / lanes * lanes; k < w; k += lanes) {
        Pack<T> x = rows.load(k, j);
        Pack<T> y = rows.load(k, w);
        turn(x, y);
        rows.store(k, j, x);
        rows.store(k, w, y);
      }
    }
  }

  for (Index k = 0; k < w; ++k) {
    for (Index j = 0; j < (seed ? w : k + 1); ++j) r(j, k) = j == k ? diagonal[k] : rows.get(k, j);
  }
}

template <Scalar T>
void rotate(Op op, Block<const T> rotations, Block<T> top, Block<T> c) {
  constexpr Index vectors = is_complex<T> ? 2 : 4;  // A row of C stays in these registers for all its rotations.
  constexpr Index width = vectors * Pack<T>::lanes;
  constexpr Index strip = 64;  // The rows whose rotations are worked out at a time.
  const Index w = top.rows;
  const PaddedMemory<T> memory(width, w + strip);
  const PaddedBlock<T> rows = memory.zeros(width, w + strip);
  const auto in_order = [op](Index step, Index steps) { return op == Op::none ? steps - 1 - step : step; };
  std::vector<Turn<T>> turns;
  std::vector<std::pair<Index, std::size_t>> active;  // The rows that are turned at all, and where their turns end.

  const Index strips = round_up(c.rows, strip) / strip;
  for (Index step = 0; step < strips; ++step) {
    const Index first = in_order(step, strips) * strip;
    const Index height = std::min(strip, c.rows - first);
    turns.clear();
    active.clear();
    for (Index row = 0; row < height; ++row) {
      const Index i = first + in_order(row, height);
      const std::size_t before = turns.size();
      for (Index k = 0; k < w; ++k) {
        if (const Index j = in_order(k, w); rotations(i, j) != T{0}) turns.emplace_back(j, rotations(i, j), op);
      }
      if (turns.size() > before) active.emplace_back(i, turns.size());
    }

    for (Index col = 0; col < c.cols && !active.empty(); col += width) {
      const Index count = std::min(width, c.cols - col);
      for (Index k = 0; k < count; ++k) {
        for (Index j = 0; j < w; ++j) rows.set(k, j, top(j, col + k));
        for (const auto& [i, end] : active) rows.set(k, w + i - first, c(i, col + k));
      }
      for (std::size_t next = 0; const auto& [i, end] : active) {
        std::array<Pack<T>, vectors> y;
#pragma GCC unroll 4
        for (Index v = 0; v < vectors; ++v) y[v] = rows.load(v * Pack<T>::lanes, w + i - first);
        for (; next < end; ++next) {
          const Turn<T> turn = turns[next];
#pragma GCC unroll 4
          for (Index v = 0; v < vectors; ++v) {
            Pack<T> x = rows.load(v * Pack<T>::lanes, turn.row);
            turn(x, y[v]);
            rows.store(v * Pack<T>::lanes, turn.row, x);
          }
        }
#pragma GCC unroll 4
        for (Index v = 0; v < vectors; ++v) rows.store(v * Pack<T>::lanes, w + i - first, y[v]);
      }
      for (Index k = 0; k < count; ++k) {
        for (Index j = 0; j < w; ++j) top(j, col + k) = rows.get(k, j);
        for (const auto& [i, end] : active) c(i, col + k) = rows.get(k, w + i - first);
      }
    }
  }
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
