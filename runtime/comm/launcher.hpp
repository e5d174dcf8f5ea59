// What `mpirun` or `srun` tells a process through its environment.
#pragma once

namespace tegula::detail {

/// The ranks that were started on this node, whatever communicators they are in. One without a launcher.
int launched_on_node();

}  // namespace tegula::detail
