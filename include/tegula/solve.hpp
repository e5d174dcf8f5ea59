// Linear systems and least squares.
#pragma once

#include <optional>
#include <string>

#include <tegula/ldl.hpp>
#include <tegula/matrix.hpp>
#include <tegula/report.hpp>

namespace tegula {

enum class SolveMethod {
  automatic,  ///< Of the others but `svd`, the fastest that is accurate for this matrix.
  lu,         ///< For a square matrix.
  cholesky,   ///< For a Hermitian positive definite matrix, with both triangles given.
  qr,         ///< For any shape of full rank.
  pivoted,    ///< Column-pivoted QR, for any shape and rank.
  mixed,      ///< For a square matrix: factors in single precision and refines, or else factors in double.
  svd,        ///< For any shape and rank. With a `rank_tolerance` it truncates the SVD of A as it is, unequilibrated.
  ldl,        ///< For a Hermitian or complex symmetric matrix, with both triangles given.
};

struct SolveOptions {
  SolveMethod method = SolveMethod::automatic;
  /// What is not given here is taken from the distribution of A, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
  /// Lets GPUs with tensor cores round the trailing updates of an f32 or c64 factorization to TF32.
  bool tf32 = false;
  /// Singular values up to this times the largest, after equilibration, count as zero. By default only those do
  /// that are lost in rounding errors however A is scaled.
  std::optional<double> rank_tolerance{};
  /// Whether X is refined until every unknown has settled. Without that, speed and accuracy are LAPACK's.
  bool refine = true;
};

namespace detail {
struct Findings {
  Index rank = 0;
  double rcond = 1;
  int refinements = 0;
  std::string fallback{};
  double error_bound = 0;
  double backward_error = 0;
  std::optional<Inertia> inertia{};
};
}  // namespace detail

/// What a solve found out about A and X. The same on every rank.
class SolveInfo {
 public:
  [[nodiscard]] Index rank() const { return findings_.rank; }
  /// An estimate of the least singular value over the largest, after equilibration. Of a rank-deficient matrix, those
  /// that count as zero are left out.
  [[nodiscard]] double rcond() const { return findings_.rcond; }
  /// A bound on the relative error of each column of X in the max-norm. It errs high, and is infinite if nothing can be
  /// said.
  [[nodiscard]] double error_bound() const { return findings_.error_bound; }
  /// The least relative change in each entry of A and B that makes a column of X exact, for the worst column. For least
  /// squares it is that of the augmented system.
  [[nodiscard]] double backward_error() const { return findings_.backward_error; }
  /// The steps of refinement that X took.
  [[nodiscard]] int refinements() const { return findings_.refinements; }
  /// Each attempt that was given up, with its reason; empty if none was.
  [[nodiscard]] const std::string& fallback() const { return findings_.fallback; }
  /// That of a Hermitian A, if it has been factored by the method `ldl`.
  [[nodiscard]] const std::optional<Inertia>& inertia() const { return findings_.inertia; }
  [[nodiscard]] const Report& report() const { return report_; }

  /// For Tegula's own use.
  SolveInfo(detail::Findings findings, Report report) : findings_(std::move(findings)), report_(std::move(report)) {}

 private:
  detail::Findings findings_;
  Report report_;
};

template <Scalar T>
class Solution : public SolveInfo {
 public:
  [[nodiscard]] const Matrix<T>& x() const& { return x_; }
  [[nodiscard]] Matrix<T> x() && { return std::move(x_); }

  /// For Tegula's own use.
  Solution(Matrix<T> x, SolveInfo info) : SolveInfo(std::move(info)), x_(std::move(x)) {}

 private:
  Matrix<T> x_;
};

namespace detail {
/// Writes to `out` if it is given, and returns a new matrix otherwise.
template <Scalar T>
TEGULA_API Solution<T> solve(const Input<T>& a, const View<const T>& b, const View<T>* out,
                             const SolveOptions& options);
}  // namespace detail

/// The X of least norm that minimises |A X - B|. A square A that is singular to working precision throws `Singular`,
/// unless the method is `pivoted` or `svd`. The factors are a copy, since X is tested against A. Collective.
template <Factorable A>
Solution<ScalarOf<A>> solve(A&& a, const View<const ScalarOf<A>>& b, const SolveOptions& options = {}) {
  return detail::solve<ScalarOf<A>>(std::forward<A>(a), b, nullptr, options);
}

/// The same into `x`, which may overlap `b` and is written only on success.
template <Factorable A>
SolveInfo solve_into(const View<ScalarOf<A>>& x, A&& a, const View<const ScalarOf<A>>& b,
                     const SolveOptions& options = {}) {
  return detail::solve<ScalarOf<A>>(std::forward<A>(a), b, &x, options);
}

}  // namespace tegula
