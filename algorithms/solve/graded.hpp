// Solves with a matrix of full column rank whose rows may be in very different units, and must not be scaled.
//
// With the large rows first and with column pivoting, the errors of Householder QR are small in each row beside that
// row (Cox and Higham, 1998). A sketch cannot see rows below its own rounding, so it is drawn anew on the way down.
// That still lets rounding errors into the exact zeros of a large row that depends on others. So where rows are far
// apart, partial pivoting then moves such rows down, and the matrix is factored once more.
#pragma once

#include "algorithms/basic/balance.hpp"
#include "algorithms/solve/full_rank.hpp"

namespace tegula::detail {

/// Lines are far apart if their sizes differ enough to cost three digits.
inline constexpr int far_bits = 10;
inline bool far_apart(const Exponents& exponents) { return spread(exponents) > far_bits; }

/// All of these are collective.
template <Scalar T>
class Graded {
 public:
  /// Factors M in place. Its row i has a size of about 2^sizes[i]. The solves are then those with M 2^units.
  Graded(Graph& graph, const Tiled<T>& m, const Exponents& sizes, const Exponents& units = {});

  /// As in `FullRank`.
  [[nodiscard]] Tiled<T> least_squares(const Tiled<T>& c) const;
  void minimum_norm(const Tiled<T>& c) const;

 private:
  Graph* graph_;
  Permutation rows_;
  Permutation cols_;
  QrFactors<T> factors_;
};

}  // namespace tegula::detail
