// Copies from and to a block-cyclic view whose blocks are too small to be tasks.
//
// What one rank has of any rectangle of the matrix is a rectangle of its local array. So a tile on the other side has
// one share on each rank, however many blocks that is, and short shares travel together.
#pragma once

#include "codelets/modes.hpp"
#include "tiles/storage.hpp"

namespace tegula::detail {

/// to = transform(from as it is stored).
template <Scalar T>
void copy_from_interleaved(Graph& graph, const Region& from, const Tiled<T>& to, Transform transform);

/// to as it is stored = transform(from), for a transform without a part.
template <Scalar T>
void copy_to_interleaved(Graph& graph, const Tiled<T>& from, const Region& to, Transform transform);

}  // namespace tegula::detail
