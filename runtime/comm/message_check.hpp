// Checks that a task which reads another rank's tile gets the right tile, in the right version.
//
// Messages carry no names: two ranks match them by counting. So with this check the owner announces every such read,
// and the reader compares that with its own graph before it goes on. The ranks then submit nearly in step, which is
// slow.
#pragma once

#include "runtime/comm/communicator.hpp"
#include "runtime/graph/state.hpp"
#include "runtime/graph/tile.hpp"

namespace tegula::detail {

/// On the owner, or a rank that passes the tile on. `is_sent` says whether a message follows, or the reader has a copy.
void announce_read(Communicator& ranks, const char* task, const Patch& window, int reader, bool is_sent);

/// On the reader. Returns `is_sent`. A copy that only one of the two has dropped fails the graph. If they are at
/// different tasks, no later message can be matched, and the job ends.
bool check_read(Communicator& ranks, const char* task, const Patch& window, int from, GraphState& state);

}  // namespace tegula::detail
