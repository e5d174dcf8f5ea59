// Matrices from formulas.
#pragma once

#include <tegula/generate.hpp>

#include "tiles/tiled.hpp"

namespace tegula::detail {

template <Scalar T>
void generate(Graph& graph, const Tiled<T>& a, const ColumnGenerator<T>& generator);

/// See `tegula::random`.
template <Scalar T>
ColumnGenerator<T> uniform(std::uint64_t seed);

}  // namespace tegula::detail
