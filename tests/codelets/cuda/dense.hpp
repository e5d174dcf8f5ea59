// Small matrices on the host, with the plain arithmetic that the kernels are judged by.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "runtime/block.hpp"

namespace tegula::cuda_test {

template <Scalar T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

template <Scalar T>
inline constexpr Real<T> not_a_number = std::numeric_limits<Real<T>>::quiet_NaN();

template <Scalar T>
T conjugate(T x) {
  if constexpr (is_complex<T>) x = std::conj(x);
  return x;
}

/// A real type drops `im`.
template <Scalar T>
T with_imaginary_part(Real<T> re, [[maybe_unused]] Real<T> im) {
  if constexpr (is_complex<T>) {
    return {re, im};
  } else {
    return re;
  }
}

template <Scalar T>
T times_power_of_two(T x, int exponent) {
  if constexpr (is_complex<T>) {
    return {std::scalbn(x.real(), exponent), std::scalbn(x.imag(), exponent)};
  } else {
    return std::scalbn(x, exponent);
  }
}

template <Scalar T>
struct Dense {
  Index rows = 0;
  Index cols = 0;
  std::vector<T> entries;

  Dense(Index m, Index n, T value = T{0}) : rows(m), cols(n), entries(static_cast<std::size_t>(m * n), value) {}

  T& operator()(Index i, Index j) { return entries[static_cast<std::size_t>(i + (j * rows))]; }
  T operator()(Index i, Index j) const { return entries[static_cast<std::size_t>(i + (j * rows))]; }
  bool operator==(const Dense&) const = default;
};

template <Scalar T, class Entry>
Dense<T> tabulate(Index m, Index n, Entry entry) {
  Dense<T> a(m, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) a(i, j) = entry(i, j);
  }
  return a;
}

/// Real and imaginary parts are uniform between -1 and 1.
template <Scalar T>
Dense<T> random_dense(Index m, Index n, unsigned seed = 1) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<Real<T>> uniform(-1, 1);
  return tabulate<T>(m, n, [&](Index, Index) {
    if constexpr (is_complex<T>) {
      return T{uniform(engine), uniform(engine)};
    } else {
      return uniform(engine);
    }
  });
}

template <Scalar T>
Dense<T> identity(Index m, Index n) {
  return tabulate<T>(m, n, [](Index i, Index j) { return i == j ? T{1} : T{0}; });
}

template <Scalar T>
Dense<T> slice(const Dense<T>& a, Index top, Index left, Index m, Index n) {
  return tabulate<T>(m, n, [&](Index i, Index j) { return a(top + i, left + j); });
}

template <Scalar T>
Dense<T> triangle(const Dense<T>& a, Uplo uplo, Diagonal diagonal = Diagonal::stored) {
  return tabulate<T>(a.rows, a.cols, [&](Index i, Index j) {
    if (i == j) return diagonal == Diagonal::unit ? T{1} : a(i, j);
    return (i > j) == (uplo == Uplo::lower) ? a(i, j) : T{0};
  });
}

template <Scalar T>
Dense<T> under(Op op, const Dense<T>& a) {
  if (op == Op::none) return a;
  return tabulate<T>(a.cols, a.rows,
                     [&](Index i, Index j) { return op == Op::adjoint ? conjugate(a(j, i)) : a(j, i); });
}

template <Scalar T>
Dense<T> operator*(const Dense<T>& a, const Dense<T>& b) {
  Dense<T> c(a.rows, b.cols);
  for (Index j = 0; j < c.cols; ++j) {
    for (Index k = 0; k < a.cols; ++k) {
      const T factor = b(k, j);
      for (Index i = 0; i < c.rows; ++i) c(i, j) += a(i, k) * factor;
    }
  }
  return c;
}

template <Scalar T>
Dense<T> operator*(T factor, const Dense<T>& a) {
  return tabulate<T>(a.rows, a.cols, [&](Index i, Index j) { return factor * a(i, j); });
}

template <Scalar T>
Dense<T> operator-(const Dense<T>& a, const Dense<T>& b) {
  return tabulate<T>(a.rows, a.cols, [&](Index i, Index j) { return a(i, j) - b(i, j); });
}

/// In extended precision, whose range holds the square of any double.
template <Scalar T>
long double frobenius(const Dense<T>& a) {
  long double sum = 0;
  for (const T x : a.entries) sum += std::norm(std::complex<long double>(x));
  return std::sqrt(sum);
}

/// |got - expected| / (|expected| eps sqrt(terms)), for entries that are sums of so many terms. NaN if any is.
template <Scalar T>
double error_ratio(const Dense<T>& got, const Dense<T>& expected, Index terms) {
  const long double error = frobenius(got - expected);
  if (error == 0) return 0;
  return static_cast<double>(error / frobenius(expected)) / (epsilon<T> * std::sqrt(std::max<Index>(terms, 1)));
}

inline constexpr double sound = 30;  ///< The bound on `error_ratio`.

}  // namespace tegula::cuda_test
