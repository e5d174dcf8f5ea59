// The norms of a matrix's rows or columns, on the host of every rank.
#pragma once

#include <vector>

#include "codelets/modes.hpp"
#include "runtime/graph/future.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

using Norms = std::vector<double>;

/// A row or column that holds NaN or an infinity has an infinite norm. Tiles outside `part` are not touched. A dry run
/// goes by the norm that is `expected`.
template <Scalar T>
Future<Norms> norms(Graph& graph, const Tiled<T>& a, NormKind measure, Axis axis, Part part = {}, double expected = 1);

/// Collective. Waits. The largest real or imaginary part of each row or column.
template <Scalar T>
Norms largest_parts(Graph& graph, const Tiled<T>& a, Axis axis, Part part = {}) {
  return norms(graph, a, NormKind::largest_part, axis, part).get();
}

}  // namespace tegula::detail
