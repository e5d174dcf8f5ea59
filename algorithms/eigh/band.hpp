// The first stage of eigh (`he2hb`).
#pragma once

#include "algorithms/two_stage/band_panel.hpp"

namespace tegula::detail {

/// A = Q B Q^H, in the lower triangle, which is destroyed. Returns the blocks that `chase_bulges` takes. Q is kept if
/// there is a place for it, which may be the block of A from row b down.
template <Scalar T>
Windows<T> reduce_to_band(Graph& graph, const Tiled<T>& a, Index bandwidth, BandReflectors<T>* q);

}  // namespace tegula::detail
