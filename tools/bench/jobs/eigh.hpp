// What the contenders for a Hermitian eigenproblem share.
#pragma once

#include <vector>

#include "jobs/spectrum.hpp"

namespace bench {

/// How many of the lowest eigenvalues the job asks for.
Index eigenvalue_count(const Problem& problem);

/// The error of the job's values, the first in `values`, and of their vectors in `z` if those are wanted. Collective.
double eigh_error(const Problem& problem, Wanted wanted, Vector values, HostArray& z);

void add_lapack_eigh(std::vector<Contender>& all, const Problem& problem, Wanted wanted);
void add_lapack_generalized_eigh(std::vector<Contender>& all, const Problem& problem);
void add_scalapack_eigh(std::vector<Contender>& all, const Problem& problem, Wanted wanted);
void add_elpa(std::vector<Contender>& all, const Problem& problem, Wanted wanted);
Contender cusolver_eigh(const Problem& problem, Wanted wanted);
Contender cusolver_generalized_eigh(const Problem& problem);

}  // namespace bench
