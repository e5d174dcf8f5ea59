// The columns of a Cauchy matrix for a run of neighbouring roots. In the rows of poles that are far from the run they
// are a smooth function of the root, and so follow from a few columns, those of Chebyshev nodes across the run.
//
// Interpolating 1 / (s - x) at the zeros of T_p leaves the relative error T_p(x) / T_p(s), with the run mapped to
// [-1, 1]. A pole is far if that is below rounding. So every entry keeps a small relative error, which is what makes
// the vectors orthogonal. The idea is that of the fast multipole method, as in Gu and Eisenstat (1995), with one level.
#pragma once

#include <concepts>

#include "codelets/tridiagonal/cauchy.hpp"

namespace tegula::detail::cpu {

template <std::floating_point R>
class FarField {
 public:
  static constexpr Index nodes = std::same_as<R, float> ? 12 : 24;

  /// The length of run that makes a product cheapest, if the roots are evenly spread.
  static Index best_count(const Cauchy& m);

  /// Of the roots [first, first + count), which are at least two. Poles and roots must ascend.
  FarField(const Cauchy& m, Index first, Index count);

  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] Index count() const { return count_; }

  /// The poles that are not far.
  [[nodiscard]] Index near_begin() const { return near_begin_; }
  [[nodiscard]] Index near_end() const { return near_end_; }

  /// The rows of the nodes' columns from `row` on. Those of near poles are zero.
  void sample(Index row, Block<R> out) const;

  /// What the nodes' columns are multiplied by to give those of the run.
  void interpolate(Block<R> out) const;

 private:
  /// How far from the middle a far pole is, in half lengths of the run.
  static double reach();

  /// Like the offsets, places count from a pole within the run, so that their errors are small beside its length.
  [[nodiscard]] double place_of_root(Index j) const;
  [[nodiscard]] Index poles_before(double place) const;

  const Cauchy* m_;
  Index first_;
  Index count_;
  double origin_;
  double middle_;
  double radius_;
  Index near_begin_;
  Index near_end_;
  Cauchy nodes_;  ///< Without poles.
};

}  // namespace tegula::detail::cpu
