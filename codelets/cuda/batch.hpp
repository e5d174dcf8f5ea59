// The routines of `codelets/small/` on a device.
#pragma once

#include "codelets/small/job.hpp"
#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

/// A thread block keeps its matrix in shared memory from start to end, or in scratch memory if it does not fit.
template <Scalar T>
void run_small(Gpu& gpu, const SmallJob& job, const Chunk<T, Real<T>>& chunk);

}  // namespace tegula::detail::cuda
