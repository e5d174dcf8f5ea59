// An L D L^H or L D L^T factorization, ready for solves (`hetrs`, `hetri`, `hecon`). Its U is D op(L).
#pragma once

#include <tegula/ldl.hpp>

#include "algorithms/ldl/ldl.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/solve/triangular_factors.hpp"

namespace tegula::detail {

template <Scalar T>
class LdlFactors final : public TriangularFactors<T> {
 public:
  /// Collective. Equilibrates and factors in place a lower triangle. `mirror` is the op that leaves A as it is.
  static LdlFactors of(Call& call, const Tiled<T>& a, Op mirror);

  /// The same for one that has been scaled already.
  static LdlFactors of_scaled(Call& call, const Tiled<T>& a, Op mirror, Equilibration scaling);

  /// Takes up factors that have been scaled already. `signs` has one for each pivot, or zero.
  LdlFactors(const Tiled<T>& l, LdlPivots<T> pivots, std::vector<int> signs, Op mirror, Equilibration scaling,
             Tiled<T> kept = {})
      : TriangularFactors<T>(l, std::move(scaling)),
        pivots_(std::move(pivots)),
        signs_(std::move(signs)),
        mirror_(mirror),
        kept_(std::move(kept)) {}

  [[nodiscard]] const BlockDiagonal<T>& d() const { return pivots_.d; }
  [[nodiscard]] const std::vector<int>& signs() const { return signs_; }
  [[nodiscard]] Op mirror() const { return mirror_; }
  /// All of the scaled A, or an empty matrix.
  [[nodiscard]] const Tiled<T>& kept() const { return kept_; }
  /// Of a complex symmetric matrix, only the zeros mean anything.
  [[nodiscard]] Inertia inertia() const;
  [[nodiscard]] LogDeterminant<T> log_determinant() const;

  /// Collective. Those of the unknowns of random problems, which are large along what is nearly a null vector.
  [[nodiscard]] Exponents sizes_of_unknowns(Graph& graph) const;

  /// Collective. Has solves refined with A. Its lower triangle is given as it was before scaling, and is overwritten.
  void keep(Graph& graph, const Tiled<T>& a);

  [[nodiscard]] Permutation permutation() const override { return pivots_.permutation; }
  [[nodiscard]] Permutation column_permutation() const override { return pivots_.permutation; }
  [[nodiscard]] std::optional<Index> zero_pivot() const override;
  void substitute(Graph& graph, Op op, const Tiled<T>& c) const override;
  [[nodiscard]] Tiled<T> inverse(Graph& graph) const override;
  [[nodiscard]] double inverse_flops() const override { return 2 * flops::lu(this->packed().shape()); }

 protected:
  [[nodiscard]] TriangularAction action(Uplo which, Op op) const override;
  void apply(Graph& graph, bool inverse, Uplo which, Op op, const Tiled<T>& c) const override;
  [[nodiscard]] double growth(Graph& graph, Index rows) const override;

 private:
  LdlPivots<T> pivots_;
  std::vector<int> signs_;
  Op mirror_;
  Tiled<T> kept_;
};

}  // namespace tegula::detail
