// An LU factorization, ready for solves (`getrs`, `getri`, `gecon`).
#pragma once

#include "algorithms/lu/lu.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/solve/triangular_factors.hpp"

namespace tegula::detail {

/// A determinant with a larger likely error, relative to itself, counts as lost.
inline constexpr double useful_determinant_error = 0.01;

template <Scalar T>
class LuFactors final : public TriangularFactors<T> {
 public:
  /// Collective. Factors in place a matrix that has been scaled already.
  static LuFactors of(Call& call, const Tiled<T>& a, Equilibration scaling, const LuSettings& how);

  /// Collective. Takes up packed factors, which have been scaled already, with their diagonal. Throws for a pivot that
  /// is zero, unless that is allowed, or not finite.
  LuFactors(Call& call, const Tiled<T>& packed, std::vector<T> pivots, std::vector<Index> swaps, Equilibration scaling,
            bool allow_singular = false);

  [[nodiscard]] const std::vector<Index>& swaps() const { return swaps_; }
  /// Throws `NumericalError` if `check_determinant` has found it lost.
  [[nodiscard]] LogDeterminant<T> log_determinant() const;

  /// Whether the rows were scaled so far apart, and a pivot is so small, that it may be only rounding errors.
  [[nodiscard]] bool may_lose_determinant() const;
  /// Collective. Finds out whether it is.
  void check_determinant(Graph& graph);

  [[nodiscard]] Permutation permutation() const override { return from_swaps(this->packed().rows(), swaps_); }
  [[nodiscard]] std::optional<Index> zero_pivot() const override { return zero_pivot_; }
  [[nodiscard]] Tiled<T> inverse(Graph& graph) const override;
  [[nodiscard]] double inverse_flops() const override { return 2 * flops::lu(this->packed().shape()); }

 protected:
  [[nodiscard]] TriangularAction action(Uplo which, Op op) const override {
    return {Side::left, which, op, which == Uplo::lower ? Diagonal::unit : Diagonal::stored};
  }
  [[nodiscard]] double growth(Graph& graph, Index rows) const override;

 private:
  std::vector<Index> swaps_;
  std::vector<T> pivots_;
  std::optional<Index> zero_pivot_;
  bool determinant_is_lost_ = false;
};

}  // namespace tegula::detail
