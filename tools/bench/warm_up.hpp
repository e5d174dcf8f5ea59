// A contender's untimed runs, which tune it and measure its memory.
#pragma once

#include <optional>

#include "job.hpp"
#include "memory_meter.hpp"

namespace bench {

/// Peak host memory above an idle context, with the input and the workspace.
struct Memory {
  double inputs = 0;     ///< Summed over the ranks, in units of the input's size.
  double imbalance = 0;  ///< The busiest rank's over the mean.
};

/// Collective. Unknown on a GPU, where nothing records the peak within a call.
std::optional<Memory> read_memory(const Problem& problem, const MemoryMeter& meter);

struct WarmUp {
  Tuning tuning;
  /// Unknown too if the problem itself was not run.
  std::optional<Memory> memory;
};

/// Finds the fastest tuning. Collective, and the same on all ranks.
WarmUp warm_up(const Problem& problem, const Contender& contender);

}  // namespace bench
