// The bookkeeping of pivots. It is small, and always done on a core.
#pragma once

#include "runtime/block.hpp"

namespace tegula::detail::cpu {

/// A plan says where w swaps leave the rows, so that all can move at once. Its row r holds
///   0: the row that ends as row r;
///   1: the row, among the first w, that ends where that one was; or -1 if that one is among the first w itself;
///   2: the row that step r swaps with row r, as in LAPACK.
inline constexpr Index plan_columns = 3;

/// Completes a plan of which the column `known`, 0 or 2, is given.
void complete_plan(Index known, const Index* given, Block<Index> plan);

/// Picks `count` rows greedily, each the furthest from the span of those before it: the pivots of a QR of the adjoint.
template <Scalar T>
void rank_rows(Block<const T> a, Index count, Index* order);

}  // namespace tegula::detail::cpu
