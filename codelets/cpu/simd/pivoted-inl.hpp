// QR with column pivoting of a block that fits the cache. Included once per instruction set.
//
// A row of R leaves the working copy as soon as its turn comes, so loops may start in the zeros above it. The norms are
// summed afresh while the columns are updated, which costs less than guarding a downdate.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// The inner product of two columns, from row `top` on.
template <Scalar T>
HWY_INLINE T column_product(PaddedBlock<T> a, Index top, Index j, Index k) {
  auto sum = Pack<T>::of(0);
  for (Index i = top; i < a.rows; i += Pack<T>::lanes) sum.add_conjugate_product(a.load(i, j), a.load(i, k));
  return sum.sum();
}

template <Scalar T>
void factor_pivoted(Block<T> a, T* tau, Index* swaps) {
  constexpr Index lanes = Pack<T>::lanes;
  const PaddedMemory<T> memory(a.rows, a.cols);
  const PaddedBlock<T> rest = memory.hold(a);
  std::vector<Real<T>> storage(static_cast<std::size_t>(a.cols));
  Real<T>* const squares = storage.data();
  for (Index k = 0; k < a.cols; ++k) squares[k] = std::real(column_product(rest, 0, k, k));

  for (Index j = 0; j < std::min(a.rows, a.cols); ++j) {
    const Index best = swaps[j] = std::max_element(squares + j, squares + a.cols) - squares;
    if (best != j) {
      std::swap_ranges(rest.at(0, j), rest.at(0, j + 1), rest.at(0, best));
      std::swap_ranges(&a(0, j), &a(j, j), &a(0, best));
    }
    for (Index k = j; k < a.cols; ++k) {
      a(j, k) = rest.get(j, k);
      rest.set(j, k, 0);
    }

    const Index top = (j + 1) / lanes * lanes;
    T below = column_product(rest, top, j, j);
    const Reflection<T> h(rest, j, a(j, j), below, [&]() HWY_ATTR { below = column_product(rest, top, j, j); });
    for (Index i = top; i < a.rows; i += lanes) rest.store(i, j, rest.load(i, j).times(Pack<T>::of(h.to_v)));
    a(j, j) = h.beta;
    tau[j] = h.tau;

    for (Index k = j + 1; k < a.cols; ++k) {
      const T w = conjugate(h.tau) * (a(j, k) + column_product(rest, top, j, k));
      a(j, k) -= w;
      auto sum = Pack<T>::of(0);
      for (Index i = top; i < a.rows; i += lanes) {
        Pack<T> x = rest.load(i, k);
        x.subtract_product(rest.load(i, j), Pack<T>::of(w));
        rest.store(i, k, x);
        sum.add_conjugate_product(x, x);
      }
      squares[k] = std::real(sum.sum());
    }
    rest.from(j + 1, j).write(a.block(j + 1, j, a.rows - j - 1, 1));
  }
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
