// What the contenders for a solve with one right-hand side share.
#pragma once

#include <vector>

#include "job.hpp"

namespace bench {

/// The b of a problem.
Buffer right_hand_side(const Problem& problem);

/// The error of the solution in the first n entries of `x`. Collective.
double solution_error(const Problem& problem, Vector x);

void add_lapack_least_squares(std::vector<Contender>& all, const Problem& problem);
void add_lapack_square_solve(std::vector<Contender>& all, const Problem& problem);
void add_lapack_mixed_solve(std::vector<Contender>& all, const Problem& problem);
Contender scalapack_least_squares(const Problem& problem);
Contender scalapack_square_solve(const Problem& problem);
Contender cusolver_square_solve(const Problem& problem);

}  // namespace bench
