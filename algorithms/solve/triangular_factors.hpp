// What Cholesky, L D L^H and LU have in common once they are factored: substitution, and the estimates that rest on it.
#pragma once

#include <tegula/lu.hpp>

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

/// Collective. Waits. Gives those that are subnormal, or under `zero`, a value far under the rounding errors of that
/// size. Returns the place of the first.
template <Scalar T>
std::optional<Index> replace_zero_pivots(Graph& graph, const Tiled<T>& triangle, double size, double zero = 0);

/// P 2^rows A 2^cols Q^T = L U. All but the accessors are collective.
template <Scalar T>
class TriangularFactors {
 public:
  virtual ~TriangularFactors() = default;

  [[nodiscard]] const Tiled<T>& packed() const { return packed_; }
  [[nodiscard]] const Equilibration& scaling() const { return scaling_; }
  [[nodiscard]] virtual Permutation permutation() const = 0;
  [[nodiscard]] virtual Permutation column_permutation() const { return {}; }
  [[nodiscard]] virtual std::optional<Index> zero_pivot() const = 0;

  /// C = op(P^T L U Q)^-1 C, with op none or the adjoint. Does not wait.
  virtual void substitute(Graph& graph, Op op, const Tiled<T>& c) const;

  /// C = op(A)^-1 C.
  void solve(Graph& graph, Op op, const Tiled<T>& c) const;

  [[nodiscard]] virtual Tiled<T> inverse(Graph& graph) const = 0;
  [[nodiscard]] virtual double inverse_flops() const = 0;

  struct Health {
    double norm = 0;  ///< Of the scaled matrix.
    double rcond = 1;
    double growth = 1;  ///< The most by which the entries of a column have grown.
  };
  [[nodiscard]] Health examine(Graph& graph) const;

  /// The relative error that the worst column of a solution X with op(A) is likely to have, in units of the roundoff.
  /// Unlike the condition number it hardly depends on the scaling. For a singular matrix it is about 1 / roundoff.
  [[nodiscard]] double likely_error(Graph& graph, Op op, const Tiled<T>& x) const;

  /// The relative error that the determinant is likely to have, in any units: about the roundoff times the spectral
  /// radius of |A^-1| |L| |U|. It is infinite for a zero pivot.
  [[nodiscard]] double determinant_error(Graph& graph) const;

  /// Throws `Unstable` or `Singular` unless solves can be trusted.
  void expect_sound(const Call& call, const Health& health, double tolerance) const;

 protected:
  TriangularFactors(const Tiled<T>& packed, Equilibration scaling) : packed_(packed), scaling_(std::move(scaling)) {}
  TriangularFactors(const TriangularFactors&) = default;
  TriangularFactors& operator=(const TriangularFactors&) = default;
  TriangularFactors(TriangularFactors&&) = default;
  TriangularFactors& operator=(TriangularFactors&&) = default;

  /// The product of the pivots, each to a power, with the scaling undone.
  [[nodiscard]] LogDeterminant<T> product_of(const std::vector<T>& pivots, int power) const;

  /// L or U, or its adjoint, from the left.
  [[nodiscard]] virtual TriangularAction action(Uplo which, Op op) const = 0;
  /// C = that times C, or its inverse times C.
  virtual void apply(Graph& graph, bool inverse, Uplo which, Op op, const Tiled<T>& c) const;
  /// Over the first rows of U.
  [[nodiscard]] virtual double growth(Graph& graph, Index rows) const = 0;

 private:
  /// The exponents of the errors that a solve with op(L U) leaves in unknowns of these, in units of the roundoff.
  [[nodiscard]] Exponents errors_in(Graph& graph, Op op, const Exponents& sizes) const;

  Tiled<T> packed_;
  Equilibration scaling_;
};

}  // namespace tegula::detail
