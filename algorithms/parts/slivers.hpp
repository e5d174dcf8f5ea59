// When panels are sliced, and where.
#pragma once

#include <array>

#include "codelets/blas/packed.hpp"
#include "runtime/graph/graph.hpp"

namespace tegula::detail {

/// Collective. Waits. Whether all workers of all ranks multiply real numbers faster from slivers of one size.
inline bool prefers_slivers(Graph& graph) {
  if (graph.context()->totals().gpus > 0) return false;
  graph.wait();
  std::array<Index, 2> bytes{cpu::simd::sliver_bytes(), -cpu::simd::sliver_bytes()};
  graph.ranks().max(bytes);
  return bytes[0] > 0 && bytes[0] == -bytes[1];
}

template <std::floating_point R>
Window<R> slivers_for(Shape panel, int owner) {
  const Shape shape = cpu::simd::packed_shape<R>(panel);
  return workspace<R>(shape.rows, shape.cols, owner);
}

}  // namespace tegula::detail
