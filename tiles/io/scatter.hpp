// Takes the entries that rank 0 reads from a file to the tiles of their owners, in batches of bounded size.
#pragma once

#include <functional>

#include "tiles/io/format.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// Collective, between the tasks of a graph. Calls `read` on rank 0, and throws on all ranks what it throws.
template <Scalar T>
void scatter_from_root(Graph& graph, const Tiled<T>& a, const std::function<void(formats::Sink<T>&)>& read);

}  // namespace tegula::detail
