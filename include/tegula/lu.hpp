// The LU factorization.
#pragma once

#include <memory>
#include <vector>

#include <tegula/matrix.hpp>
#include <tegula/report.hpp>

namespace tegula {

struct LuOptions {
  /// What is not given here is taken from the input's distribution, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
  /// Lets GPUs with tensor cores round the trailing updates of an f32 or c64 factorization to TF32.
  bool tf32 = false;
  /// Whether rows in different units are brought to one size while pivots are chosen. That keeps the solves accurate,
  /// but L may then have entries above one. Without it, a panel on one rank gets the pivots of `getrf`.
  bool equilibrate = true;
  /// Goes on past a zero pivot, as `getrf` does. The factors then exist, but solves throw `Singular`.
  bool allow_singular = false;
};

struct DeterminantOptions {
  TileSize tile{};
  Grid grid{};
};

/// A determinant, as `sign` times exp(`log_modulus`). A complex sign has modulus one, or is zero with the determinant.
template <Scalar T>
struct LogDeterminant {
  T sign = 1;
  double log_modulus = 0;
};

namespace detail {
template <Scalar T>
class EliminationState;
}

/// P A = L U for an m x n matrix A, with P a permutation, L unit lower and U upper triangular. Below, k is min(m, n).
/// Copies share the factors. Everything that takes or returns a matrix is collective.
template <Scalar T>
class TEGULA_API Lu {
 public:
  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index cols() const;
  [[nodiscard]] const Report& report() const;

  /// L, m x k.
  [[nodiscard]] Matrix<T> l() const;
  void l(const View<T>& out) const;

  /// U, k x n.
  [[nodiscard]] Matrix<T> u() const;
  void u(const View<T>& out) const;

  /// Row i of P A is row `permutation()[i]` of A.
  [[nodiscard]] std::vector<Index> permutation() const;

  /// LAPACK's `getrf` form: U on and above the diagonal, and L below it.
  [[nodiscard]] Matrix<T> packed() const;
  void packed(const View<T>& out) const;
  /// P swaps row i with row `pivots()[i]`, for i from 0 to k - 1. LAPACK's are greater by one.
  [[nodiscard]] std::vector<Index> pivots() const;
  /// The first place where U has a zero on its diagonal, to working precision. Only `allow_singular` lets there be one.
  [[nodiscard]] std::optional<Index> zero_pivot() const;

  /// op(L)^-1 B for a square L, with no permutation, and otherwise as `Cholesky::solve_l`.
  [[nodiscard]] Matrix<T> solve_l(const View<const T>& b, Op op = Op::none) const;
  void solve_l(const View<const T>& b, const View<T>& x, Op op = Op::none) const;

  /// The same for a square U. A zero pivot is `Singular`.
  [[nodiscard]] Matrix<T> solve_u(const View<const T>& b, Op op = Op::none) const;
  void solve_u(const View<const T>& b, const View<T>& x, Op op = Op::none) const;

  // The rest needs a square A.

  /// The X with op(A) X = B. Throws `Singular` if A is singular to working precision, and `NumericalError` for the rare
  /// matrix whose entries grow so much in the elimination that X would be inaccurate.
  [[nodiscard]] Matrix<T> solve(const View<const T>& b, Op op = Op::none) const;
  /// The same into `x`, which may overlap `b`.
  void solve(const View<const T>& b, const View<T>& x, Op op = Op::none) const;

  /// Throws as `solve` does.
  [[nodiscard]] Matrix<T> inverse() const;
  void inverse(const View<T>& out) const;

  /// Throws `NumericalError` if rows in very different units have left it under two digits.
  [[nodiscard]] LogDeterminant<T> log_determinant() const;

  /// An estimate of the least singular value over the largest, after equilibration. Collective.
  [[nodiscard]] double rcond() const;

  /// For Tegula's own use.
  explicit Lu(std::shared_ptr<const detail::EliminationState<T>> state) : state_(std::move(state)) {}
  [[nodiscard]] const detail::EliminationState<T>& state() const { return *state_; }

 private:
  detail::Shared<detail::EliminationState<T>> state_;
};

namespace detail {
template <Scalar T>
TEGULA_API Lu<T> lu(const Input<T>& a, const LuOptions& options);

template <Scalar T>
TEGULA_API LogDeterminant<T> log_determinant(const Input<T>& a, const DeterminantOptions& options);

template <Scalar T>
TEGULA_API Lu<T> lu_from_packed(const Input<T>& factors, const std::vector<Index>& pivots);
}  // namespace detail

/// Partial pivoting where a panel lies on one rank, and tournament pivoting where it does not. Throws `Singular`, with
/// the pivot, if one is zero and the options do not allow that. Collective.
template <Factorable A>
Lu<ScalarOf<A>> lu(A&& a, const LuOptions& options = {}) {
  return detail::lu<ScalarOf<A>>(std::forward<A>(a), options);
}

/// By LU of a copy, which is scaled and factored again if its units may have cost the determinant digits. A zero pivot
/// makes it zero. Collective.
template <Factorable A>
LogDeterminant<ScalarOf<A>> log_determinant(A&& a, const DeterminantOptions& options = {}) {
  return detail::log_determinant<ScalarOf<A>>(std::forward<A>(a), options);
}

/// The factorization that `packed()` and `pivots()` describe. Every rank gives all the pivots. Collective.
template <Factorable A>
Lu<ScalarOf<A>> lu_from_packed(A&& factors, const std::vector<Index>& pivots) {
  return detail::lu_from_packed<ScalarOf<A>>(std::forward<A>(factors), pivots);
}

}  // namespace tegula
