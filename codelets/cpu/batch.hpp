// The routines of `codelets/small/` on a core.
#pragma once

#include "codelets/small/job.hpp"

namespace tegula::detail::cpu {

/// With a matrix in each lane of a vector.
template <Scalar T>
void run_across_lanes(const SmallJob& job, const Chunk<T, Real<T>>& chunk);

/// One after another, with LAPACK for the steps of cubic cost.
template <Scalar T>
void run_one_by_one(const SmallJob& job, const Chunk<T, Real<T>>& chunk);

/// The second pass of a solve.
template <Scalar T>
void solve_hard_systems(const SmallJob& job, const Chunk<T, Real<T>>& chunk);

}  // namespace tegula::detail::cpu
