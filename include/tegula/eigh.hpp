// Eigenvalues and eigenvectors of real symmetric and complex Hermitian matrices.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include <tegula/cholesky.hpp>
#include <tegula/jacobi.hpp>
#include <tegula/krylov.hpp>

namespace tegula {

enum class EighMethod {
  /// `krylov` where that should win. Otherwise `two_stage`, repeated for the low values of a graded matrix, so that
  /// they keep their digits.
  automatic,
  two_stage,  ///< Dense to band, band to tridiagonal, and divide and conquer. Errors are relative to the norm.
  jacobi,     ///< Two-sided rotations: the fastest for batches of small matrices, and far slower for a large one.
  /// Block Lanczos, for an `IndexRange` near either end. It tests that no value was missed, and gives way to
  /// `two_stage` if it does not converge.
  krylov,
};

/// The eigenvalues with the places [begin, end) in ascending order.
struct IndexRange {
  Index begin = 0;
  Index end = 0;
};

/// The eigenvalues in (lower, upper], as LAPACK has it. Either end may be infinite.
struct ValueRange {
  double lower = 0;
  double upper = 0;
};

struct EighOptions {
  /// `thin` and `full` mean the same: a vector for each value.
  Vectors vectors = Vectors::thin;
  /// The triangle that holds A, and B. The other is neither read nor written, and the diagonal is taken to be real.
  Uplo uplo = Uplo::lower;
  std::variant<std::monostate, IndexRange, ValueRange> subset{};
  EighMethod method = EighMethod::automatic;
  /// What is not given here is taken from the distribution of A, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
  Placement placement = Placement::automatic;
  /// Reads both triangles after all, and refuses a matrix that is clearly not Hermitian.
  bool check_hermitian = false;
  JacobiOptions jacobi{};
  /// Lets Krylov's method stop at residuals of this times the norm. By default they are those of `two_stage`.
  std::optional<double> tolerance{};
  /// Columns near the wanted vectors, such as those of the last step. Only Krylov's method reads them.
  StartVectors start{};
  /// Leaves out the eigenvectors of B, scaled to a unit diagonal, whose values are under this. The problem is solved in
  /// the space of the others. An `IndexRange` counts the pairs that remain, and is cut off where they end.
  std::optional<double> b_tolerance{};
};

/// What is the same on every rank.
template <Scalar T>
class Eigenvalues {
 public:
  /// Ascending.
  [[nodiscard]] const std::vector<Real<T>>& values() const& { return values_; }
  [[nodiscard]] std::vector<Real<T>> values() && { return std::move(values_); }
  /// The place of the first of them among all eigenvalues.
  [[nodiscard]] Index first() const { return first_; }
  /// How many pairs the problem has: the order of A, less the directions that a `b_tolerance` has left out.
  [[nodiscard]] Index pairs() const { return pairs_; }
  [[nodiscard]] const Report& report() const { return report_; }

  /// For Tegula's own use.
  Eigenvalues(std::vector<Real<T>> values, Index first, Index pairs, Report report)
      : values_(std::move(values)), first_(first), pairs_(pairs), report_(std::move(report)) {}

 private:
  std::vector<Real<T>> values_;
  Index first_;
  Index pairs_;
  Report report_;
};

template <Scalar T>
class TEGULA_API Eigh : public Eigenvalues<T> {
 public:
  /// A column for each value, with X^H X = I, or X^H B X = I. There are no columns if no vectors were asked for.
  [[nodiscard]] const Matrix<T>& vectors() const& { return vectors_; }
  [[nodiscard]] Matrix<T> vectors() && { return std::move(vectors_); }

  /// For Tegula's own use.
  Eigh(Eigenvalues<T> values, Matrix<T> vectors) : Eigenvalues<T>(std::move(values)), vectors_(std::move(vectors)) {}

 private:
  Matrix<T> vectors_;
};

namespace detail {
/// The B of a problem, if it has one.
template <Scalar T>
using Metric = std::variant<std::monostate, Input<T>, Cholesky<T>>;

/// Writes the vectors to `out` if it is given, and returns a new matrix otherwise.
template <Scalar T>
TEGULA_API Eigh<T> eigh(const Input<T>& a, const Metric<T>& b, const View<T>* out, const EighOptions& options);
}  // namespace detail

/// A positive definite matrix in any form that `Factorable` allows, or its `Cholesky` factorization.
template <class B, class T>
concept Definite = std::convertible_to<B, detail::Input<T>> || std::same_as<std::remove_cvref_t<B>, Cholesky<T>>;

/// A x = lambda x. Collective.
template <Factorable A>
Eigh<ScalarOf<A>> eigh(A&& a, const EighOptions& options = {}) {
  return detail::eigh<ScalarOf<A>>(std::forward<A>(a), {}, nullptr, options);
}

/// A x = lambda B x. Throws `NotPositiveDefinite`, or `Singular` if B is singular to working precision and there is no
/// `b_tolerance`. Collective.
template <Factorable A, Definite<ScalarOf<A>> B>
Eigh<ScalarOf<A>> eigh(A&& a, B&& b, const EighOptions& options = {}) {
  return detail::eigh<ScalarOf<A>>(std::forward<A>(a), std::forward<B>(b), nullptr, options);
}

/// The same two, with the vectors in the leading columns of `x`, which may overlap A. It needs a column for each value
/// that there can be, so n for a `ValueRange`.
template <Factorable A>
Eigenvalues<ScalarOf<A>> eigh_into(const View<ScalarOf<A>>& x, A&& a, const EighOptions& options = {}) {
  return detail::eigh<ScalarOf<A>>(std::forward<A>(a), {}, &x, options);
}

template <Factorable A, Definite<ScalarOf<A>> B>
Eigenvalues<ScalarOf<A>> eigh_into(const View<ScalarOf<A>>& x, A&& a, B&& b, const EighOptions& options = {}) {
  return detail::eigh<ScalarOf<A>>(std::forward<A>(a), std::forward<B>(b), &x, options);
}

}  // namespace tegula
