// When Krylov's method is tried, when it has converged, and when it gives way.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/graph/schedule.hpp"

namespace tegula::detail::tuning {

/// No block is narrower, since it would be no faster.
template <Scalar T>
Index krylov_unit(const Schedule& schedule) {
  return schedule.krylov_row_bytes / Index{sizeof(Real<T>)};
}

/// A narrow block needs the fewest products in all. Many values take wider ones, which need fewer waits.
inline Index krylov_block(Index unit, Index wanted) { return unit * std::clamp<Index>(wanted / (6 * unit), 1, 8); }

/// Before so many steps, the rate of convergence tells little.
inline Index trial_steps(Index wanted, Index block) { return 8 + (2 * wanted / block); }

// These are shares of the cost of the direct method.

/// `automatic` tries if those steps cost no more than this.
inline constexpr double dearest_trial = 0.15;
/// It goes on to this much whatever the rate.
inline constexpr double least_budget = 0.05;
/// And beyond, while it expects to be done within this. It stops at the whole.
inline constexpr double worthwhile = 0.6;

/// The residuals of the direct methods, over the norm.
template <Scalar T>
double krylov_tolerance(Index order) {
  return std::numeric_limits<Real<T>>::epsilon() * std::max(std::sqrt(static_cast<double>(order)) / 4, 4.0);
}

/// A value counts as missed if it exceeds the last one found by so many of those. Within less, rounding errors would
/// keep a tie from being told apart.
inline constexpr double tie_in_tolerances = 32;

/// The chance that a missed value goes unnoticed.
inline constexpr double chance_of_a_miss = 1e-16;

}  // namespace tegula::detail::tuning
