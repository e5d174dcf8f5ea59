// What this node has.
#pragma once

#include <cstddef>
#include <vector>

namespace tegula::detail::machine {

struct Topology {
  std::vector<std::vector<int>> cores;  ///< The processors of each core, as the operating system numbers them.
  int numa_nodes = 1;
};

const Topology& topology();

/// One processor of each core that the calling thread may run on.
std::vector<int> usable_cores();

/// Keeps the calling thread on the given processors.
void run_on(const std::vector<int>& processors);

/// Physical memory, or the limit of this process's control group if that is less.
std::size_t memory();

/// What could be allocated and touched right now.
std::size_t available_memory();

}  // namespace tegula::detail::machine
