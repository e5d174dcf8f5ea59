// The least-squares solution of least norm, for any shape and rank.
//
// The rank is judged after equilibration, by a pivoted QR. It names r basic columns, and the W by which the others
// depend on them: A P 2^E = A1 [I W]. Both factors have full rank, so X = P ([I W] 2^-E)^+ A1^+ B. The scalings are
// back in these two smaller problems, as the weights of their rows.
#pragma once

#include "algorithms/basic/products.hpp"
#include "algorithms/solve/graded.hpp"

namespace tegula::detail {

/// When small rows are scaled up before the rank is judged. Those of an R never may be: they may be its rounding
/// errors.
enum class RowScaling { never, if_far_apart, always };

/// All of these are collective.
template <Scalar T>
class AnyRank {
 public:
  /// `a` is only read, and must stay as it is.
  AnyRank(Call& call, const Factor<T>& a, const QrPlan& plan, RowScaling rows, double tolerance);

  [[nodiscard]] const Rank& rank() const { return rank_; }

  [[nodiscard]] bool has_scaled_rows() const { return spread(rows_) > 0; }

  /// B is only read.
  [[nodiscard]] Tiled<T> solve(const Tiled<T>& b) const;

 private:
  [[nodiscard]] Tiled<T> fresh_copy() const;
  /// A1^+ B. Returns it in its top rows, with what undoes the scaling of its columns.
  [[nodiscard]] std::pair<Tiled<T>, Exponents> basic_solution(const Tiled<T>& b) const;
  /// ([I W] 2^-E)^+ Z, with its columns scaled by `undo`.
  [[nodiscard]] Tiled<T> spread_out(const Tiled<T>& z, const Exponents& undo) const;

  Call* call_;
  Factor<T> a_;
  Distribution distribution_;
  Sizes row_sizes_;
  Exponents rows_;
  QrFactors<T> factors_;
  Equilibrated<T> triangle_;
  Exponents exponents_;
  Rank rank_;
};

}  // namespace tegula::detail
