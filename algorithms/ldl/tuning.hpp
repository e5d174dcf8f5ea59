// What a panel of L D L^H may keep, how wide it is, and how often A is scaled again.
#pragma once

#include <algorithm>
#include <cmath>

#include "runtime/graph/schedule.hpp"

namespace tegula::detail::tuning {

/// The bound on the entries of L. With a tighter one, the last pivots of most blocks would fail. It yields after so
/// many panels in a row that have kept nothing, which rules out a cycle.
inline double largest_multiplier(int fruitless) { return std::ldexp(12.0, fruitless / 4); }

/// Two columns of a pivot that has failed, and a partner for each.
inline constexpr Index narrowest_ldl_panel = 4;

/// A few failed columns mostly pass among the next ones. More get partners, which costs a wait and distant swaps.
inline bool needs_partners(Index failed, Index width) { return 4 * failed > width; }

/// From one start. Each costs a factorization, and a singular matrix may take them all.
inline constexpr int most_rescalings = 6;

/// A scaling that differs from the last by no more than these would lose the same pivots.
inline constexpr int bits_of_a_new_scaling = 8;

}  // namespace tegula::detail::tuning
