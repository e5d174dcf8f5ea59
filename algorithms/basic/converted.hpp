// Matrices in another type.
#pragma once

#include "codelets/convert.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// For equal tilings.
template <Storable From, Storable To>
void convert(Graph& graph, const Tiled<From>& from, const Tiled<To>& to) {
  const Ranges rows = from.row_ranges();
  for (const Range j : from.col_ranges()) {
    for (const Range i : rows) graph.submit(0, Convert<From, To>{}, from(i, j), to(i, j));
  }
}

template <Storable To, Storable From>
Tiled<To> converted(Graph& graph, const Tiled<From>& a) {
  const Tiled<To> result = allocate<To>(graph, a.tiling());
  convert(graph, a, result);
  return result;
}

}  // namespace tegula::detail
