// The first stage of the SVD.
#pragma once

#include "algorithms/two_stage/band_panel.hpp"

namespace tegula::detail {

/// A = Q [B; 0] P^H with an upper band B, for a matrix that is not wide, which is destroyed. Returns the blocks of B^H
/// that `chase_bulges` takes. Q and P are kept where there is a place for them. That of Q may be A itself, and that of
/// P has the tiling of A's top square from row b down.
template <Scalar T>
Windows<T> reduce_to_upper_band(Graph& graph, const Tiled<T>& a, Index bandwidth, BandReflectors<T>* q,
                                BandReflectors<T>* p);

}  // namespace tegula::detail
