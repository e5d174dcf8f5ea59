#include "runtime/graph/schedule.hpp"

#include <algorithm>

#include "runtime/context/context_impl.hpp"

namespace tegula::detail {

Schedule Schedule::of(const ContextImpl& context) {
  const ContextImpl::Totals& totals = context.totals();
  const bool computes = context.planner() == nullptr && !context.skips_arithmetic;
  if (totals.gpus > 0) {
    return {.cores = totals.cpus,
            .gpus = totals.gpus,
            .network = totals.network,
            .panel = 512,
            .cholesky_panel = 512,
            .pivot_block = 256,
            .real_bandwidth = 64,
            .complex_bandwidth = 64,
            .applied_sweeps = 1024,
            .gemv_tile_bytes = std::min(Index{1} << 30, totals.device_memory / 16),
            .krylov_row_bytes = 256,
            .krylov_latency = 1e10 * static_cast<double>(totals.gpus),
            .tries_krylov = computes};
  }
  return {.cores = totals.cpus,
          .network = totals.network,
          .cholesky_panel = 384,
          .pivot_block = 192,
          // A block of the band fits L1, with half of another.
          .real_bandwidth = 48,
          .complex_bandwidth = 32,
          // Copying the vectors then costs a fiftieth.
          .applied_sweeps = 512,
          .gemv_tile_bytes = Index{8} << 20,
          .krylov_row_bytes = 64,
          .krylov_latency = 3e7 * context.ranks().size(),
          .packs_panels = totals.packed_vector_bytes > 0,
          .fits_caches = true,
          .on_host = true,
          .tournament_within_rank = true,
          // Whether it is enough depends on the entries, so a plan does not count on it.
          .mixed_precision = computes,
          .tries_krylov = computes};
}

}  // namespace tegula::detail
