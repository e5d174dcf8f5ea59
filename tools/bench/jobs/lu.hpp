// What the contenders for an LU factorization share.
#pragma once

#include <vector>

#include "array.hpp"
#include "job.hpp"

namespace bench {

/// The error of P A = L U in the form that `getrf` leaves, but with pivots that count from zero. Collective.
double lu_error(const Problem& problem, HostArray& packed, const std::vector<Index>& pivots);

/// The count of `Job::flops`.
double lu_flops(double m, double n);

Contender cusolver_lu(const Problem& problem);

}  // namespace bench
