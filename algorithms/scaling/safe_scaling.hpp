// Keeps the numbers of a routine within the range of their type.
#pragma once

#include <algorithm>
#include <limits>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/norms.hpp"

namespace tegula::detail {

/// The powers of two that bring each size into [1, 2). Zeros stay.
Exponents normalising(const Norms& sizes);

/// The same for those sizes only whose squares and products would come near the ends of the range of `T`.
template <Scalar T>
Exponents safe_scaling(const Norms& sizes);

/// The power of two that makes the largest of them safe.
template <Scalar T>
int safe_exponent_of(const Norms& sizes) {
  const Exponents all = sizes.empty() ? Exponents{} : safe_scaling<T>({std::ranges::max(sizes)});
  return all.empty() ? 0 : all.front();
}

/// Scales a whole matrix, whose columns have these sizes, by that. Returns it.
template <Scalar T>
int scale_into_range(Graph& graph, const Tiled<T>& a, const Norms& sizes, Part part = {});

/// The same as `safe_scaling`, but so that the sizes keep their order, except for those that are far below the rounding
/// of the largest.
template <Scalar T>
Exponents safe_scaling_in_order(const Norms& sizes);

/// The relative error that underflow may have left in columns of these sizes.
template <Scalar T>
double underflow_in(const Norms& sizes) {
  double most = 0;
  for (const double size : sizes)
    most = size > 0 ? std::max(most, std::numeric_limits<Real<T>>::denorm_min() / size) : most;
  return most;
}

/// That of a column of zeros.
inline constexpr int no_magnitude = -(1 << 20);

/// Collective. Waits. The binary exponent of the largest part of each column of 2^rows B, even if that is out of range.
template <Scalar T>
Exponents magnitudes(Graph& graph, const Tiled<T>& b, const Exponents& rows);

/// Collective. Waits. Scales the rows of a right-hand side by 2^rows, and its columns into a safe range. Returns what
/// undoes the latter.
template <Scalar T>
Exponents scale_equations(Graph& graph, const Tiled<T>& b, const Exponents& rows);

}  // namespace tegula::detail
