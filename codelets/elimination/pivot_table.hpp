// The block diagonal D of a panel of L D L^H, in a block with a row for each of its own.
#pragma once

#include <tegula/types.hpp>

namespace tegula::detail {

/// For row j.
enum PivotColumn : Index {
  pivot_diagonal,
  pivot_subdiagonal,  ///< Entry (j + 1, j), which is not zero if a block of order two starts here.
  inverse_above,      ///< Entry (j - 1, j) of the inverse, and the next two those under it.
  inverse_diagonal,
  inverse_below,
  pivot_columns,
};

}  // namespace tegula::detail
