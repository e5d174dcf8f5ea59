// What a panel of L D L^H may keep, and how wide it is.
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

}  // namespace tegula::detail::tuning
