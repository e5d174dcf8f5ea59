// Takes the place of the toolkit's header when a host compiler builds kernels: the grid barrier.
#pragma once

#include "tests/sim/grid.hpp"

namespace cooperative_groups {

struct grid_group {
  void sync() const { tegula::sim::synchronize_grid(); }
};

inline grid_group this_grid() { return {}; }

}  // namespace cooperative_groups
