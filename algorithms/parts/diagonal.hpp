// A diagonal, on the host of every rank. Both functions are collective, and wait.
#pragma once

#include <vector>

#include "tiles/tiled.hpp"

namespace tegula::detail {

/// The diagonals of square windows, one after another.
template <Scalar T>
std::vector<T> diagonal(Graph& graph, const Windows<T>& squares);

template <Scalar T>
std::vector<T> diagonal(Graph& graph, const Tiled<T>& a);

}  // namespace tegula::detail
