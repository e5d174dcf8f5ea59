// A Cholesky factorization, ready for solves (`potrs`, `potri`, `pocon`).
#pragma once

#include "algorithms/parts/flops.hpp"
#include "algorithms/solve/triangular_factors.hpp"

namespace tegula::detail {

/// Throws `NotPositiveDefinite`.
[[noreturn]] void refuse_indefinite(const Call& call, Index pivot);

template <Scalar T>
class CholeskyFactor final : public TriangularFactors<T> {
 public:
  /// Takes up a factor that has been scaled already, with its diagonal. Throws unless that is positive.
  CholeskyFactor(const Call& call, Uplo uplo, const Tiled<T>& packed, std::vector<T> pivots, Equilibration scaling);

  [[nodiscard]] Uplo uplo() const { return uplo_; }
  /// op(L) from the left, with op none or the adjoint.
  [[nodiscard]] TriangularAction l(Op op) const { return action(Uplo::lower, op); }
  [[nodiscard]] double log_determinant() const { return this->product_of(pivots_, 2).log_modulus; }

  [[nodiscard]] Permutation permutation() const override { return from_swaps(this->packed().rows(), {}); }
  [[nodiscard]] std::optional<Index> zero_pivot() const override { return std::nullopt; }
  [[nodiscard]] Tiled<T> inverse(Graph& graph) const override;
  [[nodiscard]] double inverse_flops() const override { return flops::lu(this->packed().shape()); }

 protected:
  [[nodiscard]] TriangularAction action(Uplo which, Op op) const override {
    return {Side::left, uplo_, (which == uplo_) == (op == Op::none) ? Op::none : Op::adjoint};
  }
  [[nodiscard]] double growth(Graph& /*graph*/, Index /*rows*/) const override { return 1; }

 private:
  Uplo uplo_;
  std::vector<T> pivots_;
};

/// Submits the factorization, in place, of a matrix that has been scaled already.
template <Scalar T>
class PendingCholesky {
 public:
  PendingCholesky(Graph& graph, Uplo uplo, const Tiled<T>& a, Precision precision);
  /// For one that has been submitted.
  PendingCholesky(Graph& graph, Uplo uplo, const Tiled<T>& a, Future<std::optional<Index>> failed);

  /// Collective. Throws if a pivot has failed.
  [[nodiscard]] CholeskyFactor<T> get(const Call& call, Equilibration scaling) const;

 private:
  Uplo uplo_;
  Tiled<T> a_;
  Future<std::optional<Index>> failed_;
  Future<std::vector<T>> pivots_;
};

}  // namespace tegula::detail
