// The sizes that shape `gemv`.
#pragma once

#include <algorithm>

#include <tegula/distribution.hpp>

#include "codelets/blas/gemv_settings.hpp"
#include "runtime/graph/schedule.hpp"

namespace tegula::detail::tuning {

/// On a core, the pieces of the vectors stay in L2, and a task is long enough to hide its cost. In order,
/// the terms of an entry cannot be shared out, so the entries must be.
inline TileSize gemv_tile(const Schedule& schedule, const GemvSettings& settings, Index rows, Index element) {
  const Index tallest =
      !schedule.fits_caches ? Index{1} << 22 : (settings.ordered && !settings.across ? 16 << 10 : 128 << 10) / element;
  const Index height = std::clamp<Index>(rows, 1, tallest);
  return {height, std::max<Index>(schedule.gemv_tile_bytes / element / height / ordered_parts, 1) * ordered_parts};
}

/// Whether a graph would have one tile, and so the same bits as a call without one.
inline bool gemv_is_one_task(Shape matrix) { return matrix.rows <= 1024 && matrix.area() <= 1 << 18; }

/// The partial sums on one rank: enough cores to keep the memory of any machine busy.
inline constexpr int gemv_chains = 16;

}  // namespace tegula::detail::tuning
