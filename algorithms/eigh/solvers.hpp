// The methods for a standard eigenproblem. All of their members are collective.
#pragma once

#include <tegula/eigh.hpp>

#include "algorithms/jacobi/blocks.hpp"
#include "algorithms/parts/permute.hpp"
#include "algorithms/two_stage/tridiagonal_solver.hpp"
#include "algorithms/two_stage/two_stage_basis.hpp"

namespace tegula::detail {

template <Scalar T>
struct StandardProblem {
  Tiled<T> a;    ///< In its lower triangle, which is destroyed.
  int exponent;  ///< It has been scaled by this power of two.
  Range places;  ///< Of the values that are wanted.
  Distribution distribution;
};

template <Scalar T>
class TwoStageEigh {
 public:
  TwoStageEigh(Stages stages, const StandardProblem<T>& problem, const EighOptions& options);

  /// An infinite one has overflowed.
  [[nodiscard]] const std::vector<Real<T>>& values() const { return spectrum_->values(); }
  [[nodiscard]] static int sweeps() { return 0; }

  /// Keeps only these of the values.
  void narrow(Range range) { spectrum_->narrow(range); }

  /// Their vectors, once, in a matrix with the rows of A on the same ranks.
  void form(Stages stages, const Tiled<T>& x);

 private:
  std::unique_ptr<TwoStageBasis<T>> q_;
  std::unique_ptr<TridiagonalSolver<T>> spectrum_;
};

template <Scalar T>
class JacobiEigh {
 public:
  JacobiEigh(Call& call, const StandardProblem<T>& problem, const EighOptions& options);

  [[nodiscard]] std::vector<Real<T>> values() const {
    return {values_.begin() + places_.begin, values_.begin() + places_.end};
  }
  [[nodiscard]] int sweeps() const { return rotated_.sweeps; }
  void narrow(Range range) { places_ = {places_.begin + range.begin, places_.begin + range.end}; }
  void form(Call& call, const Tiled<T>& x);

 private:
  Range places_;
  Rotated<T> rotated_;
  Permutation order_;
  std::vector<Real<T>> values_;
};

}  // namespace tegula::detail
