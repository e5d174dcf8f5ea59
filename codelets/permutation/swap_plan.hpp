#pragma once

#include <tegula/types.hpp>

namespace tegula::detail {

/// A plan says where w swaps leave the rows, so that all can move at once. These columns hold in row r:
enum PlanColumn : std::uint8_t {
  plan_source,     ///< the row that ends as row r;
  plan_displaced,  ///< the row, among the first w, that ends where that one was; or -1 if that one is among them;
  plan_swap,       ///< the row that step r swaps with row r, as in LAPACK.
  plan_columns
};

}  // namespace tegula::detail
