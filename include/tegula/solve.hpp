// Linear systems and least squares.
#pragma once

#include <tegula/matrix.hpp>
#include <tegula/report.hpp>

namespace tegula {

enum class SolveMethod { automatic, qr };

struct SolveOptions {
  SolveMethod method = SolveMethod::automatic;
  /// What is not given here is taken from the distribution of A, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
  /// Lets GPUs with tensor cores round the trailing updates of an f32 or c64 factorization to TF32.
  bool tf32 = false;
  /// A matrix whose `rcond()` is not above this has no full rank. Negative chooses it from the size and the type.
  double rank_tolerance = -1;
};

/// What a solve found out about A. The same on every rank.
class SolveInfo {
 public:
  SolveInfo(Index rank, double rcond, Report report) : rank_(rank), rcond_(rcond), report_(std::move(report)) {}

  [[nodiscard]] Index rank() const { return rank_; }
  /// An estimate of the reciprocal condition number of A after equilibration.
  [[nodiscard]] double rcond() const { return rcond_; }
  [[nodiscard]] const Report& report() const { return report_; }

 private:
  Index rank_;
  double rcond_;
  Report report_;
};

template <Scalar T>
class Solution : public SolveInfo {
 public:
  Solution(Matrix<T> x, SolveInfo info) : SolveInfo(std::move(info)), x_(std::move(x)) {}

  [[nodiscard]] const Matrix<T>& x() const& { return x_; }
  [[nodiscard]] Matrix<T> x() && { return std::move(x_); }

 private:
  Matrix<T> x_;
};

namespace detail {
/// Writes to `out` if it is given, and returns a new matrix otherwise.
template <Scalar T>
Solution<T> solve(const Input<T>& a, const View<const T>& b, const View<T>* out, const SolveOptions& options);
}  // namespace detail

/// The X with A X = B if A is square, the least-squares solution if it is tall, and the solution of least norm if it is
/// wide. Throws `Singular` unless A has full rank. Collective.
template <Factorable A>
Solution<ScalarOf<A>> solve(A&& a, const View<const ScalarOf<A>>& b, const SolveOptions& options = {}) {
  return detail::solve<ScalarOf<A>>(std::forward<A>(a), b, nullptr, options);
}

/// The same into `x`, which may overlap `b` and is written only on success.
template <Factorable A, std::convertible_to<View<ScalarOf<A>>> X>
SolveInfo solve(A&& a, const View<const ScalarOf<A>>& b, X&& x, const SolveOptions& options = {}) {
  const View<ScalarOf<A>> out = std::forward<X>(x);
  return detail::solve<ScalarOf<A>>(std::forward<A>(a), b, &out, options);
}

}  // namespace tegula
