// The search for a scaling in which L D L^H shows the sign of every eigenvalue.
#pragma once

#include "algorithms/solve/ldl_factors.hpp"

namespace tegula::detail {

/// Collective. As `LdlFactors::of`, but while pivots are lost in rounding errors it tries other scalings, each on a new
/// `copy` of A. So an eigenvalue counts as zero only if none of them has shown its sign. Factors in another scaling
/// come with a copy of A, by which solves are refined.
template <Scalar T>
LdlFactors<T> ldl_in_best_scaling(Call& call, const Tiled<T>& a, Op mirror, const std::function<Tiled<T>()>& copy);

}  // namespace tegula::detail
