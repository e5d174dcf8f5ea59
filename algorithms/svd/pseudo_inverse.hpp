// The pseudo-inverse in factored form, V S^-1 U^H, without the singular values that count as zero.
#pragma once

#include "algorithms/svd/decomposition.hpp"

namespace tegula::detail {

/// How many of some descending values are above `tolerance` times the first.
template <std::floating_point R>
Index count_above(const std::vector<R>& values, double tolerance) {
  return std::ranges::count_if(values, [&](double value) { return value > tolerance * values.front(); });
}

/// All of these are collective.
template <Scalar T>
class PseudoInverse {
 public:
  /// Of the A that W stands for, which is not empty. The arguments are those of `Decomposition`.
  PseudoInverse(Call& call, const Tiled<T>& w, const Sizes& sizes, const SvdPlan& plan, double tolerance);

  [[nodiscard]] Index rank() const { return outer_.cols(); }
  /// The least singular value that counts, over the largest.
  [[nodiscard]] double rcond() const { return rcond_; }

  /// Writes it out.
  void form(const Tiled<T>& x) const;

  /// Its product with B, with entry (i, j) times 2^(rows[i] + cols[j]).
  [[nodiscard]] Tiled<T> times(const Tiled<T>& b, const Exponents& rows, const Exponents& cols) const;

 private:
  Graph* graph_;
  /// It is 2^exponent outer inner^H.
  Tiled<T> outer_;
  Tiled<T> inner_;
  int exponent_ = 0;
  double rcond_ = 0;
};

}  // namespace tegula::detail
