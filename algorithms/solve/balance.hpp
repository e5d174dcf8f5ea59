// Scales the equations of a square system, which changes nothing in its solution. QR does not mind how columns are
// scaled, but it loses a row that is much smaller than the others.
#pragma once

#include "algorithms/basic/entrywise.hpp"
#include "algorithms/basic/measure.hpp"

namespace tegula::detail {

struct Balance {
  Exponents rows;
  Exponents cols;
};

/// Collective. Multiplies entry (i, j) by 2^(rows[i] + cols[j]), which also brings the columns into a safe range.
/// `column_sizes` holds the largest part of each column.
template <Scalar T>
Balance balance(Graph& graph, const Tiled<T>& a, const Sizes& column_sizes);

}  // namespace tegula::detail
