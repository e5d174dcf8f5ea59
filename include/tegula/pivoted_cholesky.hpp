// The rank-revealing Cholesky factorization of a positive semidefinite matrix (`pstrf`).
#pragma once

#include <optional>
#include <vector>

#include <tegula/matrix.hpp>
#include <tegula/report.hpp>

namespace tegula {

struct PivotedCholeskyOptions {
  /// The triangle that holds A. The other is neither read nor written, and the diagonal is taken to be real.
  Uplo uplo = Uplo::lower;
  /// It stops once no diagonal entry of the remainder exceeds this times the largest of A. By default A is scaled to a
  /// diagonal of about one, and it stops once the remainder is rounding error.
  std::optional<double> rank_tolerance{};
  /// What is not given here is taken from the input's distribution, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
  /// Reads both triangles after all, and refuses a matrix that is clearly not Hermitian.
  bool check_hermitian = false;
};

/// P A P^T = L L^H + the remainder, where L has a column for each pivot.
template <Scalar T>
class TEGULA_API PivotedCholesky {
 public:
  [[nodiscard]] Index rank() const { return factor_.cols(); }

  /// L, n x `rank()`, with zeros above its positive diagonal.
  [[nodiscard]] const Matrix<T>& factor() const& { return factor_; }
  [[nodiscard]] Matrix<T> factor() && { return std::move(factor_); }

  /// Row and column i of P A P^T are row and column `permutation()[i]` of A. The first `rank()` are the pivots.
  [[nodiscard]] const std::vector<Index>& permutation() const { return permutation_; }
  [[nodiscard]] const Report& report() const { return report_; }

  /// For Tegula's own use.
  PivotedCholesky(Matrix<T> factor, std::vector<Index> permutation, Report report)
      : factor_(std::move(factor)), permutation_(std::move(permutation)), report_(std::move(report)) {}

 private:
  Matrix<T> factor_;
  std::vector<Index> permutation_;
  Report report_;
};

namespace detail {
template <Scalar T>
TEGULA_API PivotedCholesky<T> pivoted_cholesky(const Input<T>& a, const PivotedCholeskyOptions& options);
}  // namespace detail

/// Pivots are taken in blocks, and each is at least a quarter of the largest diagonal entry that remains. Throws
/// `NotPositiveDefinite` if A is indefinite beyond the tolerance. Collective.
template <Factorable A>
PivotedCholesky<ScalarOf<A>> pivoted_cholesky(A&& a, const PivotedCholeskyOptions& options = {}) {
  return detail::pivoted_cholesky<ScalarOf<A>>(std::forward<A>(a), options);
}

}  // namespace tegula
