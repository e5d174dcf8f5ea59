// The sizes from which a core is faster with LAPACK, matrix by matrix, than with a matrix in each lane. They are
// the same for AVX2 and AVX-512, so that methods do not depend on which a core has. Those of eigh were timed with AVX2.
#pragma once

#include <cmath>

#include "codelets/small/job.hpp"
#include "runtime/graph/schedule.hpp"

namespace tegula::detail::tuning {

template <Scalar T>
SmallJob::Way fastest_way(const Schedule& schedule, const SmallJob& job) {
  using enum SmallJob::Way;
  if (!schedule.fits_caches || !job.a.wanted()) return by_default;
  const double entries = Shape{job.a.rows, job.a.cols}.area();
  if (entries > 128 * 128) return by_lapack;                     // The lanes together would outgrow the caches.
  if (job.routine == SmallJob::Routine::eigh && job.a.rows > 2)  // Order two takes a single rotation.
    return job.a.rows <= (is_complex<T> ? 64 : 96) ? by_iteration : by_lapack;
  if (job.routine == SmallJob::Routine::cholesky || job.routine == SmallJob::Routine::determinant)
    return job.a.rows <= (is_complex<T> ? 56 : 88) ? by_default : by_lapack;
  if (job.routine != SmallJob::Routine::svd) return by_default;

  // Jacobi's method takes more flops, and LAPACK has less to gain on a tall matrix than its entries suggest.
  const double order = std::sqrt(job.a.cols * std::sqrt(entries));
  const double for_doubles = job.x.wanted() || job.y.wanted() ? 38 : 26;
  return order > for_doubles * (sizeof(Real<T>) == sizeof(float) ? 1.6 : 1) ? by_lapack : by_default;
}

}  // namespace tegula::detail::tuning
