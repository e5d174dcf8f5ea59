// How many workers a rank takes, and where they run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <tegula/context.hpp>

#include "runtime/comm/sharing.hpp"
#include "runtime/context/machine.hpp"

namespace tegula::detail {

/// What the choice depends on, beside the options.
struct CoreFacts {
  machine::Processors allowed;  ///< The calling thread's affinity, with OpenMP's places.
  machine::Processors cores;    ///< One of those for each core.
  int cores_on_node = 1;
  int launched_on_node = 1;
  std::optional<int> tegula_cpus{};
  std::optional<int> omp_num_threads{};
  std::optional<int> slurm_cpus_per_task{};
  std::optional<double> quota{};
  std::size_t threads_in_address_space = SIZE_MAX;

  // Of the context's ranks, which the caller fills in.
  int ranks_on_node = 1;
  Sharing same_cores{};

  /// Those of the calling thread, but for `tegula_cpus`, which may be refused.
  static CoreFacts here();
};

struct CoreChoice {
  int workers = 1;       ///< Never zero: some work can run nowhere else.
  bool computes = true;  ///< Whether they also take work that a GPU could do.
  int share = 1;         ///< The cores that fall to this rank, and so the workers that a later context may want.
  machine::Processors processors;
  bool pinned = false;  ///< Whether worker i keeps to `processors[i]`, rather than to any of them.
  std::string reason;

  /// What a thread that moves messages could have.
  enum class Spare { nothing, idle_core, last_worker };
  Spare spare = Spare::nothing;
};

/// A thread drives each of the `gpus`, and needs a core.
CoreChoice choose_cores(const ContextOptions& options, const CoreFacts& facts, int gpus);

}  // namespace tegula::detail
