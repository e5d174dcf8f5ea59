// What the contenders for an SVD share. The vectors are the thin ones.
#pragma once

#include <vector>

#include "jobs/spectrum.hpp"

namespace bench {

/// The error of the values, and of U and V or V^H if vectors are wanted. Collective.
double svd_error(const Problem& problem, Wanted wanted, const Vector& values, HostArray& u, Basis v);

/// The shape of a factor, which is not read unless vectors are wanted.
inline Shape factor_shape(Wanted wanted, Shape shape) { return wanted == Wanted::vectors ? shape : Shape{1, 1}; }

void add_cusolver_svd(std::vector<Contender>& all, const Problem& problem, Wanted wanted);

}  // namespace bench
