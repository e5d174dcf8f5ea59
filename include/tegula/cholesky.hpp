// The Cholesky factorization.
#pragma once

#include <memory>

#include <tegula/matrix.hpp>
#include <tegula/report.hpp>

namespace tegula {

struct CholeskyOptions {
  /// The triangle that holds A. The other is neither read nor written, and the diagonal is taken to be real.
  Uplo uplo = Uplo::lower;
  /// What is not given here is taken from the input's distribution, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
  /// Lets GPUs with tensor cores round the trailing updates of an f32 or c64 factorization to TF32.
  bool tf32 = false;
};

namespace detail {
template <Scalar T>
class EliminationState;
}

/// A = L L^H for a Hermitian positive definite A, with L lower triangular and its diagonal positive. Copies share the
/// factor. Everything that takes or returns a matrix is collective.
template <Scalar T>
class TEGULA_API Cholesky {
 public:
  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index cols() const;
  [[nodiscard]] const Report& report() const;

  /// L, or L^H for the upper triangle, with zeros in the other. It is also LAPACK's `potrf` form.
  [[nodiscard]] Matrix<T> factor(Uplo uplo = Uplo::lower) const;
  void factor(const View<T>& out, Uplo uplo = Uplo::lower) const;

  /// The X with op(A) X = B. Throws `Singular` if A is singular to working precision.
  [[nodiscard]] Matrix<T> solve(const View<const T>& b, Op op = Op::none) const;
  /// The same into `x`, which may overlap `b`.
  void solve(const View<const T>& b, const View<T>& x, Op op = Op::none) const;

  /// op(L)^-1 B, with no test of its condition. L is copied only if its scaling, or the size of B, is extreme.
  [[nodiscard]] Matrix<T> solve_l(const View<const T>& b, Op op = Op::none) const;
  void solve_l(const View<const T>& b, const View<T>& x, Op op = Op::none) const;

  /// Both triangles of L^-1 H L^-H, for the Hermitian H that the triangle `uplo` of `a` stands for (`hegst`). If y is
  /// an eigenvector of that, then x = L^-H y solves H x = lambda A x.
  [[nodiscard]] Matrix<T> standard_form(const View<const T>& a, Uplo uplo = Uplo::lower) const;
  void standard_form(const View<const T>& a, const View<T>& out, Uplo uplo = Uplo::lower) const;

  /// Both triangles of the inverse. Throws as `solve` does.
  [[nodiscard]] Matrix<T> inverse() const;
  void inverse(const View<T>& out) const;

  /// The natural logarithm of the determinant.
  [[nodiscard]] double log_determinant() const;

  /// An estimate of the least singular value over the largest, after equilibration. Collective.
  [[nodiscard]] double rcond() const;

  /// For Tegula's own use.
  explicit Cholesky(std::shared_ptr<const detail::EliminationState<T>> state) : state_(std::move(state)) {}
  [[nodiscard]] const detail::EliminationState<T>& state() const { return *state_; }

 private:
  detail::Shared<detail::EliminationState<T>> state_;
};

namespace detail {
template <Scalar T>
TEGULA_API Cholesky<T> cholesky(const Input<T>& a, const CholeskyOptions& options);

template <Scalar T>
TEGULA_API Cholesky<T> cholesky_from_packed(const Input<T>& factor, Uplo uplo);
}  // namespace detail

/// Throws `NotPositiveDefinite`, with the pivot that failed. Collective.
template <Factorable A>
Cholesky<ScalarOf<A>> cholesky(A&& a, const CholeskyOptions& options = {}) {
  return detail::cholesky<ScalarOf<A>>(std::forward<A>(a), options);
}

/// The factorization that `factor()`, `potrf` or `ppotrf` left in the triangle `uplo`. Collective.
template <Factorable A>
Cholesky<ScalarOf<A>> cholesky_from_packed(A&& factor, Uplo uplo = Uplo::lower) {
  return detail::cholesky_from_packed<ScalarOf<A>>(std::forward<A>(factor), uplo);
}

}  // namespace tegula
