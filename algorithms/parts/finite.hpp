// Keeps NaN and infinity out of a routine, and out of its results.
#pragma once

#include <string_view>

#include "algorithms/parts/norms.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

/// The name of an operand in messages, and whether the matrix at hand is its transpose.
struct Label {
  std::string_view name;
  bool transposed = false;
  Index first_column = 0;  ///< Of the matrix at hand, in the operand.
};

/// Collective. Waits, and refuses a NaN or an infinity by its place. Returns the largest part of each column.
template <Scalar T>
Norms check_input(Call& call, const Tiled<T>& a, Label label, Part part = {});

/// Collective. Waits, and throws `NumericalError` if a result has overflowed. Returns the same.
template <Scalar T>
Norms check_result(Call& call, const Tiled<T>& a, std::string_view what, Part part = {});

/// The same for values that every rank has.
template <Scalar T>
void check_values(const Call& call, const std::vector<Real<T>>& values);

}  // namespace tegula::detail
