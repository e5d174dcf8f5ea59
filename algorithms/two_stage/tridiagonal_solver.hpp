// The values of a tridiagonal or bidiagonal matrix, and their vectors.
#pragma once

#include <optional>

#include "algorithms/two_stage/divide_and_conquer.hpp"
#include "algorithms/two_stage/stages.hpp"

namespace tegula::detail {

/// Refuses a placement that the context cannot serve.
void check_placement(const Call& call, Placement placement);

template <Scalar T>
class TridiagonalSolver {
 public:
  /// Collective. Waits. Finds the values with the given places, in the order that the routine promises, and multiplies
  /// them by 2^exponent. `bases` is that of `DivideAndConquer`.
  TridiagonalSolver(Stages stages, cpu::Diagonals t, int exponent, Range places, const Distribution& distribution,
                    Placement placement, std::size_t bases);

  /// An infinite one has overflowed.
  [[nodiscard]] const std::vector<Real<T>>& values() const { return values_; }

  /// Keeps only these of the values.
  void narrow(Range range);

  /// Their vectors.
  [[nodiscard]] Tiled<T> vectors(Graph& graph, cpu::Basis basis);

 private:
  std::optional<DivideAndConquer<Real<T>>> tree_;
  std::vector<Index> columns_;
  std::vector<Real<T>> values_;
};

}  // namespace tegula::detail
