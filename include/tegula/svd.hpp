// The singular value decomposition, and what follows from it.
#pragma once

#include <optional>
#include <vector>

#include <tegula/jacobi.hpp>
#include <tegula/krylov.hpp>
#include <tegula/matrix.hpp>
#include <tegula/report.hpp>

namespace tegula {

enum class SvdMethod {
  automatic,  ///< `krylov` where that should win, and otherwise `two_stage`.
  two_stage,  ///< A QR if A is far from square, then dense to band, band to bidiagonal, and divide and conquer.
  /// One-sided rotations, after a pivoted QR unless A is in a batch. If A is a well-conditioned matrix with scaled
  /// columns, even its smallest values have a small relative error. Far slower for a large matrix.
  jacobi,
  /// Block Golub-Kahan, for the `largest` values. It tests that none was missed, and gives way to `two_stage` if it
  /// does not converge.
  krylov,
};

struct SvdOptions {
  /// `thin` gives a vector for each value, and `full` a square matrix.
  Vectors u = Vectors::thin;
  Vectors vh = Vectors::thin;
  /// Only so many of the largest values, and their vectors. Not with `full`.
  std::optional<Index> largest{};
  SvdMethod method = SvdMethod::automatic;
  /// What is not given here is taken from the distribution of A, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
  Placement placement = Placement::automatic;
  JacobiOptions jacobi{};
  /// Lets Krylov's method stop at residuals of this times the norm. By default they are those of `two_stage`.
  std::optional<double> tolerance{};
  /// Rows near those of the wanted V^H, such as the last step's `vh()`. Only Krylov's method reads them.
  StartVectors start{};
};

/// What is the same on every rank.
template <Scalar T>
class SingularValues {
 public:
  /// Descending.
  [[nodiscard]] const std::vector<Real<T>>& values() const& { return values_; }
  [[nodiscard]] std::vector<Real<T>> values() && { return std::move(values_); }
  [[nodiscard]] const Report& report() const { return report_; }

  /// For Tegula's own use.
  SingularValues(std::vector<Real<T>> values, Report report) : values_(std::move(values)), report_(std::move(report)) {}

 private:
  std::vector<Real<T>> values_;
  Report report_;
};

/// A = U diag(values) V^H. Moving one factor out leaves the other.
template <Scalar T>
class TEGULA_API Svd : public SingularValues<T> {
 public:
  /// Orthonormal columns; none if they were not asked for.
  [[nodiscard]] const Matrix<T>& u() const& { return u_; }
  [[nodiscard]] Matrix<T> u() && { return std::move(u_); }
  /// Orthonormal rows; likewise.
  [[nodiscard]] const Matrix<T>& vh() const& { return vh_; }
  [[nodiscard]] Matrix<T> vh() && { return std::move(vh_); }

  /// For Tegula's own use.
  Svd(SingularValues<T> values, Matrix<T> u, Matrix<T> vh)
      : SingularValues<T>(std::move(values)), u_(std::move(u)), vh_(std::move(vh)) {}

 private:
  Matrix<T> u_;
  Matrix<T> vh_;
};

struct RankOptions {
  /// Singular values up to this times the largest count as zero. By default it follows from the size and the type.
  std::optional<double> rank_tolerance{};
  TileSize tile{};
  Grid grid{};
};

namespace detail {
// These write to the views that are given, and return new matrices otherwise.

template <Scalar T>
TEGULA_API Svd<T> svd(const Input<T>& a, const View<T>* u, const View<T>* vh, const SvdOptions& options);

template <Scalar T>
TEGULA_API Matrix<T> pseudo_inverse(const Input<T>& a, const View<T>* out, const RankOptions& options);

template <Scalar T>
TEGULA_API Index numerical_rank(const Input<T>& a, const RankOptions& options);

template <Scalar T>
TEGULA_API double condition_number(const Input<T>& a);
}  // namespace detail

/// For any shape. Collective.
template <Factorable A>
Svd<ScalarOf<A>> svd(A&& a, const SvdOptions& options = {}) {
  return detail::svd<ScalarOf<A>>(std::forward<A>(a), nullptr, nullptr, options);
}

/// The same into views of the shapes that the options give U and V^H. They may overlap A, but not each other. That of
/// a factor which is not wanted is ignored, and may be `{}`.
template <Factorable A>
SingularValues<ScalarOf<A>> svd_into(const View<ScalarOf<A>>& u, const View<ScalarOf<A>>& vh, A&& a,
                                     const SvdOptions& options = {}) {
  return detail::svd<ScalarOf<A>>(std::forward<A>(a), &u, &vh, options);
}

// The rest are collective too.

/// The Moore-Penrose inverse, n x m for an m x n matrix. Its rank is the one that `solve` finds, whatever the units.
/// With a `rank_tolerance`, it truncates the SVD of A as it is.
template <Factorable A>
Matrix<ScalarOf<A>> pseudo_inverse(A&& a, const RankOptions& options = {}) {
  return detail::pseudo_inverse<ScalarOf<A>>(std::forward<A>(a), nullptr, options);
}

/// The same into `x`, which may overlap A and is written only on success.
template <Factorable A>
void pseudo_inverse_into(const View<ScalarOf<A>>& x, A&& a, const RankOptions& options = {}) {
  detail::pseudo_inverse<ScalarOf<A>>(std::forward<A>(a), &x, options);
}

/// The number of singular values of A, in the units that it has, that do not count as zero.
template <Factorable A>
Index numerical_rank(A&& a, const RankOptions& options = {}) {
  return detail::numerical_rank<ScalarOf<A>>(std::forward<A>(a), options);
}

/// The largest singular value over the least: infinite if that is zero, and one for an empty matrix. Beyond the
/// reciprocal of the type's epsilon it says only that A is singular to working precision.
template <Factorable A>
double condition_number(A&& a) {
  return detail::condition_number<ScalarOf<A>>(std::forward<A>(a));
}

}  // namespace tegula
