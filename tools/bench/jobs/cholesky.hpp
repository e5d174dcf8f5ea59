// What the contenders for a Cholesky factorization share.
#pragma once

#include "array.hpp"
#include "job.hpp"

namespace bench {

/// The error of A = L L^H, with L in the lower triangle of `l`. Collective.
double cholesky_error(const Problem& problem, HostArray& l);

Contender cusolver_cholesky(const Problem& problem);

}  // namespace bench
