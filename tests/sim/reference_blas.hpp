// The arithmetic behind the simulated cuBLAS, in plain loops. It shares no code or threads with the host's BLAS.
#pragma once

#include <bit>
#include <cmath>
#include <vector>

#include "runtime/block.hpp"
#include "runtime/scalars.hpp"

namespace tegula::sim {

using detail::Block;

template <Scalar T>
T entry_of(Op op, Block<const T> a, Index i, Index j) {
  if (op == Op::none) return a(i, j);
  if constexpr (is_complex<T>) {
    if (op == Op::adjoint) return std::conj(a(j, i));
  }
  return a(j, i);
}

/// Rounds to the 10 bits of mantissa that tensor cores take.
template <Scalar T>
T rounded_to_tf32(T x) {
  if constexpr (is_complex<T>) {
    return {rounded_to_tf32(x.real()), rounded_to_tf32(x.imag())};
  } else {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(x));
    return std::isfinite(x) ? std::bit_cast<float>((bits + 0x1000U) & ~0x1fffU) : x;
  }
}

/// Zero without reading `x` when `factor` is zero, as BLAS promises.
template <Scalar T>
T scaled(T factor, const T& x) {
  return factor == T{0} ? T{0} : factor * x;
}

template <Scalar T>
void reference_gemm(Op op_a, Op op_b, T alpha, Block<const T> a, Block<const T> b, T beta, Block<T> c, bool tf32) {
  const Index depth = op_a == Op::none ? a.cols : a.rows;
  const auto input = [tf32](T x) { return tf32 ? rounded_to_tf32(x) : x; };
  std::vector<T> packed(static_cast<std::size_t>(c.rows * depth));
  const Block<T> left{packed.data(), c.rows, depth, c.rows};
  for (Index k = 0; k < depth; ++k) {
    for (Index i = 0; i < c.rows; ++i) left(i, k) = input(entry_of(op_a, a, i, k));
  }
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = 0; i < c.rows; ++i) c(i, j) = scaled(beta, c(i, j));
    for (Index k = 0; k < depth && alpha != T{0}; ++k) {
      const T factor = alpha * input(entry_of(op_b, b, k, j));
      for (Index i = 0; i < c.rows; ++i) c(i, j) += left(i, k) * factor;
    }
  }
}

/// C = alpha op(A) op(B)^H + beta C in one triangle, whose diagonal is taken to be real.
template <Scalar T>
void update_triangle(Uplo uplo, Op op, T alpha, Block<const T> a, Block<const T> b, Real<T> beta, Block<T> c) {
  std::vector<T> entries(static_cast<std::size_t>(c.rows * c.cols));
  const Block<T> product{entries.data(), c.rows, c.cols, c.rows};
  reference_gemm(op, op == Op::none ? Op::adjoint : Op::none, alpha, a, b, T{0}, product, false);
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = uplo == Uplo::lower ? j + 1 : 0; i < (uplo == Uplo::lower ? c.rows : j); ++i) {
      c(i, j) = product(i, j) + scaled(T{beta}, c(i, j));
    }
    c(j, j) = std::real(product(j, j)) + scaled(beta, std::real(c(j, j)));
  }
}

/// C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, likewise.
template <Scalar T>
void reference_her2k(Uplo uplo, Op op, T alpha, Block<const T> a, Block<const T> b, Real<T> beta, Block<T> c) {
  update_triangle(uplo, op, alpha, a, b, beta, c);
  update_triangle(uplo, op, detail::conjugate(alpha), b, a, 1, c);
}

/// C = alpha A B + beta C or alpha B A + beta C, for a Hermitian A that is given by one triangle.
template <Scalar T>
void reference_hemm(Side side, Uplo uplo, T alpha, Block<const T> a, Block<const T> b, T beta, Block<T> c) {
  std::vector<T> entries(static_cast<std::size_t>(a.rows * a.cols));
  const Block<T> full{entries.data(), a.rows, a.cols, a.rows};
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) {
      full(i, j) =
          i == j ? std::real(a(j, j)) : entry_of((i > j) == (uplo == Uplo::lower) ? Op::none : Op::adjoint, a, i, j);
    }
  }
  const bool left = side == Side::left;
  reference_gemm<T>(Op::none, Op::none, alpha, left ? full : b, left ? b : full, beta, c, false);
}

template <Scalar T>
void reference_geam(Op op_a, Op op_b, T alpha, Block<const T> a, T beta, Block<const T> b, Block<T> c) {
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      const T first = alpha == T{0} ? T{0} : alpha * entry_of(op_a, a, i, j);
      c(i, j) = beta == T{0} ? first : first + (beta * entry_of(op_b, b, i, j));
    }
  }
}

/// op(A) on one side of B, seen as a triangle that stands to the left of each column or row of B.
template <Scalar T>
struct Triangle {
  Side side;
  Uplo uplo;
  Op op;
  Diagonal diagonal;
  Block<const T> a;

  /// Sets C to alpha times the product with B, or with `solve` to the solution. C may be B.
  void apply(bool solve, T alpha, Block<const T> b, Block<T> c) const {
    const bool left = side == Side::left;
    std::vector<T> x(static_cast<std::size_t>(a.rows));
    for (Index line = 0; line < (left ? b.cols : b.rows); ++line) {
      for (Index i = 0; i < a.rows; ++i) x[i] = scaled(alpha, left ? b(i, line) : b(line, i));
      apply_to_line(solve, x);
      for (Index i = 0; i < a.rows; ++i) (left ? c(i, line) : c(line, i)) = x[i];
    }
  }

 private:
  [[nodiscard]] T entry(Index i, Index k) const {
    if (i == k && diagonal == Diagonal::unit) return T{1};
    return side == Side::left ? entry_of(op, a, i, k) : entry_of(op, a, k, i);
  }

  /// A solve takes the rows in the order that gives it new entries of x, and a product in the one that gives it old
  /// ones.
  void apply_to_line(bool solve, std::vector<T>& x) const {
    const bool lower = ((uplo == Uplo::lower) == (op == Op::none)) == (side == Side::left);
    const Index n = a.rows;
    for (Index step = 0; step < n; ++step) {
      const Index i = lower == solve ? step : n - 1 - step;
      T sum{0};
      for (Index k = lower ? 0 : i + 1; k < (lower ? i : n); ++k) sum += entry(i, k) * x[k];
      x[i] = solve ? (x[i] - sum) / entry(i, i) : (entry(i, i) * x[i]) + sum;
    }
  }
};

}  // namespace tegula::sim
