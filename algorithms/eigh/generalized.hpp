// From A x = lambda B x to a standard problem and back. With D B D = L L^H for the powers of two in D, that is
// C y = lambda y for C = L^-1 D A D L^-H, and x = D L^-H y.
#pragma once

#include "algorithms/elimination/triangles.hpp"

namespace tegula::detail {

/// Collective. Waits. Turns the lower triangle of A, whose columns have the given sizes, into that of 2^k C. Returns k.
template <Scalar T>
int reduce_to_standard(Graph& graph, const Tiled<T>& a, const Sizes& sizes, const Triangles<T>& b);

/// Turns vectors y into x.
template <Scalar T>
void recover_vectors(Graph& graph, const Triangles<T>& b, const Tiled<T>& y);

}  // namespace tegula::detail
