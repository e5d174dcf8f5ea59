// The sums of a matrix's columns, on the host of every rank.
#pragma once

#include <complex>
#include <vector>

#include "runtime/graph/future.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

using Sums = std::vector<std::complex<double>>;

/// Of the columns of A, weighted by the conjugates of a matrix with the same tiling if there is one.
template <Scalar T>
Future<Sums> sums_of_columns(Graph& graph, const Tiled<T>* weights, const Tiled<T>& a);

}  // namespace tegula::detail
