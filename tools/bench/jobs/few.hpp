// What the contenders for a few of the largest eigenpairs or singular triplets share.
#pragma once

#include "jobs/spectrum.hpp"

namespace bench {

Index few_count(const Problem& problem);
inline bool wants_pairs(const Problem& problem) {
  return problem.platform.options.job->structure == Structure::hermitian;
}

/// `vectors_error`, and for a harmonic matrix that of the values against the largest that it has. Collective.
double few_error(const Problem& problem, const Vector& values, Basis left, Basis right);

/// For a real type, with the products of each BLAS.
void add_arpack(std::vector<Contender>& all, const Problem& problem);

}  // namespace bench
