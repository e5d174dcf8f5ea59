// The rank of a matrix, and the least-squares solution of least norm if that is not full.
//
// The rank is judged after equilibration, by a pivoted QR. It names r basic columns, and the W by which the others
// depend on them: A P 2^E = A1 [I W]. Both factors have full rank, so X = P ([I W] 2^-E)^+ A1^+ B. The first is a
// problem like any other, and the scalings are back in the second, as the weights of its rows.
#pragma once

#include "algorithms/blas/products.hpp"
#include "algorithms/solve/graded.hpp"

namespace tegula::detail {

/// When small rows are scaled up before the rank is judged. Those of an R never may be: they may be its rounding
/// errors.
enum class RowScaling { never, if_far_apart, always };

/// All of these are collective.
template <Scalar T>
class AnyRank {
 public:
  /// `a` is only read.
  AnyRank(Call& call, const Tiled<T>& a, const Distribution& distribution, RowScaling rows, double tolerance);

  [[nodiscard]] const Rank& rank() const { return rank_; }
  [[nodiscard]] const Exponents& row_exponents() const { return rows_; }
  [[nodiscard]] const Exponents& column_exponents() const { return exponents_; }

  /// The basic columns of A, as they are.
  [[nodiscard]] Tiled<T> basic_columns() const;

  /// X, from the least-squares solution with the basic columns, which is used up.
  [[nodiscard]] Tiled<T> least_norm(const Tiled<T>& basic) const;

 private:
  [[nodiscard]] Tiled<T> fresh_copy() const;

  Call* call_;
  Tiled<T> a_;
  Distribution distribution_;
  Exponents rows_;
  Exponents exponents_;
  Permutation permutation_;
  Tiled<T> r_;
  Rank rank_;
};

}  // namespace tegula::detail
