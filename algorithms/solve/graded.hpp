// Solves with a matrix of full column rank whose rows may be in very different units, and must not be scaled.
//
// With the large rows first and with column pivoting, the errors of Householder QR are small in each row beside that
// row (Cox and Higham, 1998). A sketch cannot see rows below its own rounding, so it is drawn anew on the way down.
// That still lets rounding errors into the exact zeros of a large row that depends on others. So where rows are far
// apart, partial pivoting then moves such rows down, and the matrix is factored once more.
#pragma once

#include "algorithms/scaling/equilibration.hpp"
#include "algorithms/solve/full_rank.hpp"

namespace tegula::detail {

/// All of these are collective.
template <Scalar T>
class Graded {
 public:
  /// Factors a tall M in place. Its row i has a size of about 2^sizes[i].
  Graded(Graph& graph, const Tiled<T>& m, const Exponents& sizes);

  /// As in `FullRank`.
  [[nodiscard]] Exponents exponents() const { return permuted(factors_.exponents(), inverse(cols_)); }
  void substitute(const Tiled<T>& f, const Tiled<T>& g) const;

 private:
  Graph* graph_;
  Permutation rows_;
  Permutation cols_;
  FullRank<T> factors_;
};

}  // namespace tegula::detail
