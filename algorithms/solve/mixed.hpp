// A square solve that factors in single precision, and refines the solution in double.
#pragma once

#include <tegula/solve.hpp>

#include "algorithms/basic/measure.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

/// A backward error of √n ε is enough. A factorization in double often leaves less, so one who has not asked for
/// refinement gets it until only rounding is left.
enum class Aim { enough, rounding };

/// Collective. Replaces B by the solution, and only reads A, whose columns have the given sizes. If that cannot be
/// done, B is left as it is, and the `fallback` of the result says why.
template <Scalar T>
Findings solve_mixed(Call& call, const Tiled<T>& a, const Sizes& sizes, const Tiled<T>& b, Precision precision,
                     Aim aim);

}  // namespace tegula::detail
