// QR of blocks that fit the cache, a group of reflectors at a time. Included once per instruction set.
//
// A leaf that is folded into R gets a header of `group` rows. For each group in turn, the header holds the rows of R
// that the group touches, which makes the step the same as in a plain QR.

#include "codelets/cpu/simd/gram_group-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// One step of a QR at the corner of `a`, which leaves it in LAPACK's packed form.
template <Scalar T>
void eliminate(PaddedBlock<T> a, Index count, Index cols, T* tau, Lookahead& next) {
  Square<T> r;
  Square<T> t;
  if (count < group || a.rows < GramGroup<T>::least_rows || !GramGroup<T>().factor(a, tau, r, t)) {
    factor_group(a, count, tau, r);
    if (cols > group) t = triangular_factor(a, tau, count);
  }
  if (cols > group) apply_group(Op::adjoint, a, t, a.from(0, group), cols - group, next);
  for (Index j = 0; j < count; ++j) {
    for (Index k = j; k < group; ++k) a.set(j, k, r(j, k));
  }
}

template <Scalar T>
void factor_padded(PaddedBlock<T> a, Index cols, T* tau) {
  const Index reflectors = std::min(a.rows, cols);
  Lookahead none;
  for (Index j = 0; j < reflectors; j += group)
    eliminate(a.from(j, j), std::min(group, reflectors - j), cols - j, tau + j, none);
}

template <Scalar T>
void factor_leaves(Index leaf_rows, Block<T> a, Block<T> tau) {
  const Index n = a.cols;
  const PaddedMemory<T> memory(group + std::min(leaf_rows, a.rows), n);
  const Block<T> head = a.row_range(0, std::min(leaf_rows, a.rows));
  PaddedBlock<T> padded = memory.hold(head);
  factor_padded(padded, n, tau.data);
  padded.write(head);
  if (a.rows == head.rows) return;

  std::vector<T> entries(static_cast<std::size_t>(n * n));
  const Block<T> r{entries.data(), n, n, n};
  for (Index j = 0; j < n; ++j) std::copy_n(&a(0, j), j + 1, &r(0, j));
  constexpr Index margin = BorrowedPaddedBlock<T>::margin;
  const bool may_borrow = BorrowedPaddedBlock<T>::suits(a) && leaf_rows >= group + margin;
  BorrowedPaddedBlock<T> borrowed(n);
  const auto leaf_from = [&](Index row) { return a.row_range(row, std::min(leaf_rows, a.rows - row)); };
  for (Index l = 1; l < tau.cols; ++l) {
    const Block<T> leaf = leaf_from(l * leaf_rows);
    Lookahead next(leaf_from((l * leaf_rows) + leaf.rows));
    const bool in_place = may_borrow && ((l + 1) * leaf_rows) + margin <= a.rows;
    padded = in_place ? borrowed.take(leaf) : memory.hold(leaf, group);
    for (Index j = 0; j < n; j += group) {
      const Block<T> rows = r.block(j, j, std::min(group, n - j), n - j);
      const PaddedBlock<T> rest = padded.from(0, j);
      if (rows.rows < group) rest.clear(group, group);
      rest.read(rows);
      eliminate(rest, rows.rows, n - j, &tau(j, l), next);
      rest.write(rows);
      if (!in_place) rest.from(group, 0).write(leaf.col_range(j, rows.rows));
    }
    if (in_place) borrowed.give_back();
  }
  for (Index j = 0; j < n; ++j) std::copy_n(&r(0, j), j + 1, &a(0, j));
}

/// Puts ones on the diagonal of the group at the corner of `v`, and zeros above.
template <Scalar T>
void make_explicit(PaddedBlock<T> v, Index count) {
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; i <= j; ++i) v.set(i, j, i == j ? 1 : 0);
  }
}

template <Scalar T>
void apply_leaves(Op op, Index leaf_rows, Block<const T> v, Block<const T> tau, Block<T> c) {
  constexpr Index slab = 64;  // Columns of C at a time: with V, they fit L2.
  const Index reflectors = tau.rows;
  const Index groups = round_up(reflectors, group) / group;
  const PaddedMemory<T> v_memory(group + std::min(leaf_rows, v.rows), reflectors);
  const PaddedMemory<T> c_memory(group + std::min(leaf_rows, v.rows), std::min(slab, c.cols));
  std::vector<Square<T>> factors(static_cast<std::size_t>(groups));
  const auto in_order = [op](Index step, Index steps) { return op == Op::none ? steps - 1 - step : step; };

  for (Index step = 0; step < tau.cols; ++step) {
    const Index l = in_order(step, tau.cols);
    const Index first = l * leaf_rows;
    const Index height = std::min(leaf_rows, v.rows - first);
    const Index header = l == 0 ? 0 : group;
    const auto top = [l](Index j) { return l == 0 ? j : 0; };

    const PaddedBlock<T> vs = v_memory.hold(v.block(first, 0, height, reflectors), header);
    for (Index j = 0; j < reflectors; j += group) {
      const Index count = std::min(group, reflectors - j);
      make_explicit(vs.from(top(j), j), count);
      factors[static_cast<std::size_t>(j / group)] = triangular_factor(vs.from(top(j), j), &tau(j, l), count);
    }

    for (Index col = 0; col < c.cols; col += slab) {
      const Block<T> part = c.col_range(col, std::min(slab, c.cols - col));
      const PaddedBlock<T> cs = c_memory.hold(part.row_range(first, height), header);
      Lookahead none;
      for (Index g = 0; g < groups; ++g) {
        const Index j = in_order(g, groups) * group;
        const Block<T> shared = part.row_range(j, std::min(header, reflectors - j));
        cs.read(shared);
        apply_group(op, vs.from(top(j), j), factors[static_cast<std::size_t>(j / group)], cs.from(top(j), 0), part.cols,
                    none);
        cs.write(shared);
      }
      cs.from(header, 0).write(part.row_range(first, height));
    }
  }
}

template <Scalar T>
void factor_narrow_panel(Block<T> v, Block<T> t, Block<T> r) {
  const Index n = v.cols;
  const Index order = round_up(n, group);
  const PaddedMemory<T> memory(v.rows, n);
  const PaddedBlock<T> padded = memory.hold(v);
  std::vector<T> entries(static_cast<std::size_t>(order * (order + 1)));
  const Block<T> gram{entries.data(), order, order, order};
  T* const tau = entries.data() + (order * order);

  factor_padded(padded, n, tau);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) r(i, j) = i <= j ? padded.get(i, j) : T{};
  }
  make_explicit(padded, n);
  padded.write(v);

  for (Index j = 0; j < n; j += tile_width<T>) {
    for (Index k = 0; k <= j; k += group) project_group(padded.from(0, k), padded.from(0, j), &gram(k, j), 1, order);
  }
  for (Index j = 0; j < n; ++j) {
    std::copy_n(&gram(0, j), j, &t(0, j));
    extend_triangular_factor(t, j, tau[j]);
  }
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
