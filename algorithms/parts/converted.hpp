// Matrices in another type.
#pragma once

#include "codelets/entrywise/convert.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {

/// For equal tilings.
template <Storable From, Storable To>
void convert(Graph& graph, const Tiled<From>& from, const Tiled<To>& to) {
  for (const auto [i, j] : tiles_to_write(graph, to, from)) graph.submit(Convert<From, To>{}, from(i, j), to(i, j));
}

template <Storable To, Storable From>
Tiled<To> converted(Graph& graph, const Tiled<From>& a) {
  const Tiled<To> result = allocate<To>(graph, a.tiling());
  convert(graph, a, result);
  return result;
}

/// The same, or A itself if it has that type.
template <Storable To, Storable From>
Tiled<To> as_type(Graph& graph, const Tiled<From>& a) {
  if constexpr (std::same_as<To, From>) {
    return a;
  } else {
    return converted<To>(graph, a);
  }
}

}  // namespace tegula::detail
