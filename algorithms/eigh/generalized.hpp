// From A x = lambda B x to a standard problem and back. With D B D = L L^H for the powers of two in D, that is
// C y = lambda y for C = L^-1 D A D L^-H, and x = D L^-H y.
#pragma once

#include "algorithms/solve/cholesky_factor.hpp"
#include "tiles/op_view.hpp"

namespace tegula::detail {

/// Collective. May wait. Turns the lower triangle of A into that of 2^k D A D, and returns k. `sizes` are those of the
/// triangle's columns, and may become those of its rows.
template <Scalar T>
int equilibrate_like(Graph& graph, const Tiled<T>& a, Norms& sizes, const Exponents& d);

/// Multiplies a lower triangle, whose lines have these sizes, by the power of two that brings it near one. Returns
/// that.
template <Scalar T>
int scale_to_one(Graph& graph, const Tiled<T>& a, const Norms& sizes);

/// Turns the lower triangle of A into that of L^-1 A L^-H (`hegst`).
template <Scalar T>
void reduce_to_standard(Graph& graph, const Tiled<T>& a, const OpView<T>& factor);

/// Turns that triangle, whose lines have the given sizes, into the one of 2^k L^-1 A L^-H. Returns k.
template <Scalar T>
int reduce_to_standard(Graph& graph, const Tiled<T>& a, const Norms& sizes, const CholeskyFactor<T>& b);

}  // namespace tegula::detail
