// Splits the large values of a graded matrix off the space of its low ones.
//
// Let U hold computed vectors of the large values, and V a basis of the rest. V leans towards U by some epsilon, which
// adds epsilon^2 times a large value to the low ones: 0.01 for a penalty of 1e30. With F = V^H A U / diag(values), the
// basis V - U F^H projects A to the Schur complement of U^H A U, and U + V F is orthogonal to it. F is found with A as
// it was given, whose large rows meet only small entries of V. So each step gains as many digits as the last.
#pragma once

#include <span>

#include "algorithms/eigh/grading.hpp"

namespace tegula::detail {

/// Collective. Waits. U is the columns of X outside `low`, with these values in the units of the grading. Turns U and V
/// until what remains of their coupling is below the floor, or is rounding. Both stay orthonormal, with or without a B.
template <Scalar T>
void decouple(Graph& graph, const Grading<T>& grading, const Tiled<T>& x, std::span<const double> values, Range low,
              const Tiled<T>& v);

}  // namespace tegula::detail
