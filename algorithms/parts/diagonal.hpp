// A diagonal, on the host of every rank.
#pragma once

#include <vector>

#include "runtime/graph/future.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// The diagonals of square windows, one after another.
template <Scalar T>
Future<std::vector<T>> diagonal(Graph& graph, const Windows<T>& squares);

template <Scalar T>
Future<std::vector<T>> diagonal(Graph& graph, const Tiled<T>& a);

}  // namespace tegula::detail
