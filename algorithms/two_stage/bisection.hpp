// Values by bisection, which has a thread's worth of work for each, and so suits a GPU.
#pragma once

#include <vector>

#include "codelets/cpu/merge.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// Collective. Waits. The eigenvalues with these places in ascending order, or the singular values in descending order.
std::vector<double> bisect(Graph& graph, const cpu::Diagonals& t, Range places, const std::vector<int>& ranks);

}  // namespace tegula::detail
