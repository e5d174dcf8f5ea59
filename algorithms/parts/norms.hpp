// The sizes of a matrix's rows or columns, on the host of every rank.
#pragma once

#include <vector>

#include "codelets/modes.hpp"
#include "runtime/graph/future.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

using Sizes = std::vector<double>;

/// A line that holds NaN or an infinity has an infinite size. Tiles outside `part` are not touched. A plan goes by the
/// size that is `expected`.
template <Scalar T>
Future<Sizes> norms(Graph& graph, const Tiled<T>& a, Measure measure, Lines lines, Part part = {}, double expected = 1);

/// Collective. Waits. The largest real or imaginary part of each line.
template <Scalar T>
Sizes largest_parts(Graph& graph, const Tiled<T>& a, Lines lines, Part part = {}) {
  return norms(graph, a, Measure::largest_part, lines, part).get();
}

}  // namespace tegula::detail
