// A graded eigenproblem, level by level.
//
// A reduction finds all values to epsilon times the largest. Those within a fixed factor of that make a level, and are
// kept. The vectors V of the others are decoupled from them, and the next level comes from V^H A V. Each projection is
// of A as it was given, so neither the order of its rows nor the errors of the standard form reach the low values.
#pragma once

#include "algorithms/eigh/grading.hpp"
#include "algorithms/eigh/solvers.hpp"

namespace tegula::detail {

/// It has the members of `TwoStageEigh`, which are collective. With a B, it has called `recover_vectors`.
template <Scalar T>
class GradedEigh {
 public:
  /// `problem` is the standard form. The grading was found in 2^exponent times the caller's matrix. Levels under all
  /// wanted values are left out.
  GradedEigh(Call& call, const StandardProblem<T>& problem, Grading<T> grading, int exponent,
             const Orthogonalizer<T>* b, const EighOptions& options);

  [[nodiscard]] std::vector<Real<T>> values() const;
  [[nodiscard]] static int sweeps() { return 0; }
  void narrow(Range range) { places_ = {places_.begin + range.begin, places_.begin + range.end}; }
  void form(Call& call, const Tiled<T>& x);

 private:
  /// Takes the values of `level_`, which are 2^exponent times those of the grading. Returns the places of those under
  /// the level, if any of them is wanted and can gain from another.
  std::optional<Range> record(int exponent, const EighOptions& options);
  /// Solves the next level. Returns the exponent of its values.
  int descend(Call& call, Range lower);
  /// The vectors with these places, which lie in the block. Once for each level.
  void form_level(Call& call, Range places, const Tiled<T>& x);

  Grading<T> grading_;
  int exponent_;  ///< From the caller's units to the grading's.
  const Orthogonalizer<T>* b_;
  Distribution distribution_;
  Range places_;
  std::vector<double> values_;  ///< All of them, in the units of the grading.
  Tiled<T> x_;                  ///< The vectors outside the block. Empty at the first level.

  Range block_;     ///< The places of the present level and all under it.
  Tiled<T> basis_;  ///< Of their vectors. Empty at the first level.
  std::unique_ptr<TwoStageEigh<T>> level_;
};

}  // namespace tegula::detail
