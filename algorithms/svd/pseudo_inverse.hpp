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
  PseudoInverse(Call& call, const Tiled<T>& w, const Norms& sizes, const SvdSettings& settings, double tolerance);

  [[nodiscard]] Index rank() const { return left_.cols(); }
  /// The least singular value that counts, over the largest.
  [[nodiscard]] double rcond() const { return rcond_; }

  /// The same for the gap between that value and the next, and for the next itself.
  [[nodiscard]] double gap() const { return rcond_ - dropped_; }
  [[nodiscard]] double dropped() const { return dropped_; }
  /// The factors are those of W 2^exponent(), which has the norm `norm()`.
  [[nodiscard]] int exponent() const { return exponent_; }
  [[nodiscard]] double norm() const { return norm_; }

  /// Writes it out.
  void form(const Tiled<T>& x) const;

  /// Its product with B, with column j times 2^cols[j].
  [[nodiscard]] Tiled<T> times(const Tiled<T>& b, const Exponents& cols) const;

  /// As in `FullRank`, with W 2^exponent() for S.
  void substitute(const Tiled<T>& f, const Tiled<T>& g) const;

 private:
  /// It is 2^exponent outer inner^H.
  [[nodiscard]] const Tiled<T>& outer() const { return op_ == Op::none ? right_ : left_; }
  [[nodiscard]] const Tiled<T>& inner() const { return op_ == Op::none ? left_ : right_; }

  Graph* graph_;
  Op op_;
  Tiled<T> left_;   ///< The U of W.
  Tiled<T> right_;  ///< Its V S^-1.
  int exponent_ = 0;
  double norm_ = 0;
  double rcond_ = 0;
  double dropped_ = 0;
};

}  // namespace tegula::detail
