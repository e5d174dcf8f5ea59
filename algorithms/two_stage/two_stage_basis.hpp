// The back-transformation of the vectors of a tridiagonal or bidiagonal matrix.
#pragma once

#include <memory>

#include "algorithms/two_stage/band_panel.hpp"
#include "algorithms/two_stage/stages.hpp"
#include "algorithms/two_stage/sweeps.hpp"

namespace tegula::detail {

/// The orthogonal factor of one side of a two-stage reduction.
template <Scalar T>
struct TwoStageBasis {
  BandReflectors<T> panels;
  std::unique_ptr<Sweeps<T>> sweeps{};  ///< If there was a chase.

  /// C = Q [Z; 0] in the first columns, and Q C in the others. C has the rows that `panels` needs. The stages are named
  /// with the prefix.
  void transform(Stages stages, const std::string& prefix, Tiled<T> z, const Tiled<T>& c) &&;
};

}  // namespace tegula::detail
