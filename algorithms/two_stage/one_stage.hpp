// Both stages of a reduction in one task, for a matrix that fits the cache. Its band is one wide, and leaves nothing to
// chase.
#pragma once

#include "algorithms/two_stage/band_panel.hpp"
#include "codelets/cpu/merge.hpp"

namespace tegula::detail {

/// Whether A is small enough, and like a panel: one row of tiles, on cores. The rank of its first tile then takes less
/// time over it than several would over two stages.
template <Scalar T>
bool takes_one_stage(const Graph& graph, const Tiled<T>& a, bool hermitian);

template <Scalar T>
struct OneStage {
  cpu::Diagonals diagonals;
  BandReflectors<T> left;
  BandReflectors<T> right;  ///< Of a bidiagonal matrix.
};

/// Collective. Waits. Of a Hermitian A, only the lower triangle is touched.
template <Scalar T>
OneStage<T> reduce_in_one_stage(Graph& graph, const Tiled<T>& a, bool hermitian);

}  // namespace tegula::detail
