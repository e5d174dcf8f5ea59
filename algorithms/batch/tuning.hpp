// The sizes from which a core is faster with LAPACK, matrix by matrix, than with a matrix in each lane. Measured with
// AVX2. Single precision has twice the lanes, and so goes on for longer.
#pragma once

#include "codelets/small/job.hpp"
#include "runtime/team.hpp"

namespace tegula::detail::tuning {

template <Scalar T>
bool lapack_is_faster(const Team& team, const SmallJob& job) {
  if (getenv("LAP")) return atoi(getenv("LAP"));
  if (team.totals().gpus > 0 || !job.a.wanted()) return false;
  using enum SmallJob::Routine;
  const bool vectors = job.x.wanted() || job.y.wanted();
  double order = 64;
  if (job.routine == eigh) order = vectors ? 40 : 16;
  if (job.routine == svd) order = vectors ? 40 : 16;
  if (sizeof(Real<T>) == sizeof(float)) order *= 1.4;
  return Shape{job.a.rows, job.a.cols}.area() > order * order;
}

}  // namespace tegula::detail::tuning
