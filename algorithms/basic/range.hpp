// Keeps the numbers of a routine within the range of their type.
#pragma once

#include "algorithms/basic/entrywise.hpp"
#include "algorithms/basic/measure.hpp"

namespace tegula::detail {

/// The powers of two that bring each size into [1, 2). Zeros stay.
Exponents normalising(const Sizes& sizes);

/// The same for those sizes only whose squares and products would come near the ends of the range of `T`.
template <Scalar T>
Exponents taming(const Sizes& sizes);

/// Scales a whole matrix, whose columns have these sizes, by the power of two that tames the largest. Returns it.
template <Scalar T>
int tame(Graph& graph, const Tiled<T>& a, const Sizes& sizes, Part part = {});

/// The same as `taming`, but so that the sizes keep their order, except for those that are far below the rounding of
/// the largest.
template <Scalar T>
Exponents taming_in_order(const Sizes& sizes);

/// Collective. Waits. Scales the rows of a right-hand side by 2^rows, and its columns into a safe range. Returns what
/// undoes the latter.
template <Scalar T>
Exponents scale_equations(Graph& graph, const Tiled<T>& b, const Exponents& rows);

}  // namespace tegula::detail
