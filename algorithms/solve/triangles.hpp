// A Cholesky or an LU factorization, as the routines on top of it see it.
#pragma once

#include <tegula/lu.hpp>

#include "algorithms/lu/lu.hpp"
#include "algorithms/parts/permute.hpp"
#include "algorithms/scaling/equilibration.hpp"
#include "algorithms/solve/condition.hpp"
#include "codelets/blas/triangular.hpp"

namespace tegula::detail {

/// The entries grew so much in an elimination that it is of no use.
class Unstable : public NumericalError {
 public:
  using NumericalError::NumericalError;
};

/// Throws `Unstable` if the entries have grown so much.
void expect_stable(const Call& call, double growth, Index order);

/// P 2^rows A 2^cols = L U. All but the accessors are collective.
template <Scalar T>
class Triangles {
 public:
  /// Both factor in place a matrix that has been scaled already, and throw if a pivot fails.
  static Triangles by_cholesky(Call& call, Uplo uplo, const Tiled<T>& a, Equilibration scaling, Precision precision);
  static Triangles by_lu(Call& call, const Tiled<T>& a, Equilibration scaling, const LuPlan& how);

  /// Both take up packed factors, which have been scaled already, and throw for the same pivots.
  Triangles(Call& call, Uplo uplo, const Tiled<T>& packed, Equilibration scaling);
  Triangles(Call& call, const Tiled<T>& packed, std::vector<Index> swaps, Equilibration scaling,
            bool allow_singular = false);

  [[nodiscard]] const Tiled<T>& packed() const { return packed_; }
  [[nodiscard]] const Equilibration& scaling() const { return scaling_; }
  [[nodiscard]] const std::vector<Index>& swaps() const { return swaps_; }
  [[nodiscard]] Permutation permutation() const { return from_swaps(packed_.rows(), swaps_); }
  /// The triangle of a Cholesky factor; nothing for LU.
  [[nodiscard]] std::optional<Uplo> hermitian() const { return hermitian_; }
  [[nodiscard]] std::optional<Index> zero_pivot() const { return zero_pivot_; }
  [[nodiscard]] LogDeterminant<T> log_determinant() const;

  /// C = op(P^T L U)^-1 C, with op none or the adjoint. Does not wait.
  void substitute(Graph& graph, Op op, const Tiled<T>& c) const;

  /// C = op(A)^-1 C.
  void solve(Graph& graph, Op op, const Tiled<T>& c) const;

  [[nodiscard]] Tiled<T> inverse(Graph& graph) const;

  struct Health {
    double norm = 0;  ///< Of the scaled matrix.
    double rcond = 1;
    double growth = 1;  ///< The most by which the entries of a column have grown.
  };
  [[nodiscard]] Health examine(Graph& graph) const;

  /// The relative error that the worst column of a solution X with op(A) is likely to have, in units of the roundoff.
  /// Unlike the condition number it hardly depends on the scaling. For a singular matrix it is about 1 / roundoff.
  [[nodiscard]] double likely_error(Graph& graph, Op op, const Tiled<T>& x) const;

  /// Throws `Unstable` or `Singular` unless solves can be trusted.
  void expect_sound(const Call& call, const Health& health, double tolerance) const;

 private:
  /// L or U, or its adjoint, from the left.
  [[nodiscard]] TriangularAction action(Uplo which, Op op) const;
  /// Over the first rows of U.
  [[nodiscard]] double growth(Graph& graph, Index rows) const;

  Tiled<T> packed_;
  Equilibration scaling_;
  std::optional<Uplo> hermitian_;
  std::vector<Index> swaps_;
  std::vector<T> pivots_;
  std::optional<Index> zero_pivot_;
};

}  // namespace tegula::detail
