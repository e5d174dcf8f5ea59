// The two passes over a column in a step of LU. Included once per instruction set.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// A NaN is never the largest, and nor are the zeros past the end, since the first of equals counts.
template <Scalar T>
Index update_column(Block<const T> l, const T* u, T* x) {
  using E = Entries<T>;
  using Row = hwy::MakeSigned<Real<T>>;
  const typename E::Tag d;
  const hn::RebindToSigned<typename E::Tag> di;
  auto most = hn::Zero(d);
  auto where = hn::Zero(di);
  E::for_each_vector(l.rows, [&](Index i, auto... mask) HWY_ATTR {
    auto value = E::load(x + i, mask...);
    for (Index k = 0; k < l.cols; ++k) value = E::plus_product(value, E::load(&l(i, k), mask...), -u[k]);
    E::store(value, x + i, mask...);
    auto size = hn::Abs(value);
    if constexpr (is_complex<T>) size = hn::Add(size, hn::Reverse2(d, size));
    const auto larger = hn::Gt(size, most);
    most = hn::IfThenElse(larger, size, most);
    where = hn::IfThenElse(hn::RebindMask(di, larger), hn::Set(di, static_cast<Row>(i)), where);
  });
  const auto rows = hn::Add(where, hn::ShiftRight<E::parts - 1>(hn::Iota(di, 0)));
  const auto best = hn::RebindMask(di, hn::Eq(most, hn::MaxOfLanes(d, most)));
  return hn::GetLane(hn::MinOfLanes(di, hn::IfThenElse(best, rows, hn::Set(di, static_cast<Row>(l.rows - 1)))));
}

template <Scalar T>
void scale_column(T factor, Block<T> x) {
  using E = Entries<T>;
  E::for_each_vector(x.rows, [&](Index i, auto... mask) HWY_ATTR {
    E::store(E::times(E::load(&x(i, 0), mask...), factor), &x(i, 0), mask...);
  });
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
