#include "codelets/cpu/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {
namespace {

/// Without the search for infinities that keeps a loop of `std::complex` products from being vectorised.
template <class T>
T plain_product(T x, T y) {
  if constexpr (is_complex<T>) {
    return {(x.real() * y.real()) - (x.imag() * y.imag()), (x.real() * y.imag()) + (x.imag() * y.real())};
  } else {
    return x * y;
  }
}

/// In several chains, which vectorise, and round less.
template <class W>
W chained_sum(Index count, const auto& term) {
  constexpr Index chains = 8;
  std::array<W, chains> storage{};
  W* const sums = storage.data();
  Index i = 0;
  for (; i + chains <= count; i += chains) {
    for (Index k = 0; k < chains; ++k) sums[k] += term(i + k);
  }
  for (; i < count; ++i) sums[0] += term(i);
  return std::accumulate(storage.begin(), storage.end(), W{});
}

}  // namespace

template <Scalar T>
void combine(const Combination<T>& how, ConstBlock<T> a, Block<T> b) {
  const auto [alpha, beta, part, real_diagonal] = how;
  for (Index j = 0; j < b.cols; ++j) {
    const Index first = part.first_row(j, b.rows);
    const Index end = part.end_row(j, b.rows);
    T* const y = &b(0, j);
    if (alpha == T{0}) {
      for (Index i = first; i < end; ++i) y[i] = beta == T{0} ? T{0} : plain_product(beta, y[i]);
    } else if (const T* const x = &a(0, j); beta == T{0}) {
      for (Index i = first; i < end; ++i) y[i] = plain_product(alpha, x[i]);
    } else {
      for (Index i = first; i < end; ++i) y[i] = plain_product(alpha, x[i]) + plain_product(beta, y[i]);
    }
    if (const Index i = j - part.diagonal; real_diagonal && i >= first && i < end) y[i] = std::real(y[i]);
  }
}

template <Scalar T>
void apply_vector(VectorOp op, Axis axis, std::span<const T> values, Block<T> a) {
  const auto for_entries = [&](const auto& apply) {
    const T* const v = values.data();
    for (Index j = 0; j < a.cols; ++j) {
      T* const x = &a(0, j);
      if (axis == Axis::rows) {
        for (Index i = 0; i < a.rows; ++i) x[i] = apply(v[i], x[i]);
      } else {
        std::transform(x, x + a.rows, x, [&, value = v[j]](T entry) { return apply(value, entry); });
      }
    }
  };
  op == VectorOp::add ? for_entries(std::plus()) : for_entries([](T x, T y) { return plain_product(x, y); });
}

template <Scalar T>
void sum_columns(ConstBlock<T> weights, ConstBlock<T> a, Block<double> sums) {
  using W = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  for (Index j = 0; j < a.cols; ++j) {
    const T* const x = &a(0, j);
    const T* const w = weights.data == nullptr ? nullptr : &weights(0, j);
    const W sum = w == nullptr
                      ? chained_sum<W>(a.rows, [x](Index i) { return W(x[i]); })
                      : chained_sum<W>(a.rows, [x, w](Index i) { return plain_product(conjugate(W(w[i])), W(x[i])); });
    std::fill_n(&sums(0, j), sums.rows, 0.0);
    sums(0, j) = std::real(sum);
    sums(1, j) = std::imag(sum);
  }
}

#define INSTANTIATE(T)                                                         \
  template void combine<T>(const Combination<T>&, ConstBlock<T>, Block<T>);    \
  template void apply_vector<T>(VectorOp, Axis, std::span<const T>, Block<T>); \
  template void sum_columns<T>(ConstBlock<T>, ConstBlock<T>, Block<double>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
