#include "codelets/cpu/tiny_factor.hpp"

#include <array>

#include "codelets/cpu/direct.hpp"

namespace tegula::detail::cpu {
namespace {

/// Without the care for infinities that makes the operator slow.
template <Scalar T>
T plus_plain_product(T sum, T a, T b) {
  if constexpr (is_complex<T>) {
    return {sum.real() + (a.real() * b.real()) - (a.imag() * b.imag()),
            sum.imag() + (a.real() * b.imag()) + (a.imag() * b.real())};
  } else {
    return sum + (a * b);
  }
}

template <Scalar T, Index Rows, Index Depth>
void stream_columns(T alpha, Strided<T> a, Block<const T> b, T beta, Block<T> c) {
  if constexpr (Rows < tiny_order) {
    if (c.rows > Rows) return stream_columns<T, Rows + 1, Depth>(alpha, a, b, beta, c);
  }
  if constexpr (Depth < tiny_order) {
    if (b.rows > Depth) return stream_columns<T, Rows, Depth + 1>(alpha, a, b, beta, c);
  }
  std::array<T, Rows * Depth> entries{};
  const Block<T> factor{entries.data(), Rows, Depth, Rows};
  for (Index k = 0; k < Depth; ++k) {
    for (Index i = 0; i < Rows; ++i) factor(i, k) = alpha * a(i, k);
  }
  for (Index j = 0; j < c.cols; ++j) {
    std::array<T, Rows> column{};
    T* const sums = column.data();
    for (Index i = 0; i < Rows && beta != T{}; ++i) sums[i] = plus_plain_product(T{}, beta, c(i, j));
    for (Index k = 0; k < Depth; ++k) {
      for (Index i = 0; i < Rows; ++i) sums[i] = plus_plain_product(sums[i], factor(i, k), b(k, j));
    }
    for (Index i = 0; i < Rows; ++i) c(i, j) = sums[i];
  }
}

}  // namespace

template <Scalar T>
void multiply_by_tiny(T alpha, Op op, ConstBlock<T> a, ConstBlock<T> b, T beta, Block<T> c) {
  stream_columns<T, 1, 1>(alpha, Strided<T>::of(op, a), b, beta, c);
}

#define INSTANTIATE(T) template void multiply_by_tiny<T>(T, Op, ConstBlock<T>, ConstBlock<T>, T, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
