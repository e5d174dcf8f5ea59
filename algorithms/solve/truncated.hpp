// Solutions of least norm for a matrix whose rank is cut. All of these are collective.
//
// Their error is that from the solution for a matrix of that rank, which differs from A by no more than was dropped.
#pragma once

#include "algorithms/solve/solver.hpp"

namespace tegula::detail {

/// By a pivoted QR. The tolerance is the caller's, or the least, and rises until refinement converges for the basic
/// columns. Nothing if it must then pass what rounding errors can explain. With the default tolerance the rank is
/// cut in any case, unless that of a wide A `may_be_full`.
template <Scalar T>
std::optional<Answer<T>> solve_truncated(Call& call, const Problem<T>& problem, RowScaling rows,
                                         bool may_be_full = false);

/// The solution without singular values that stand far below all others, at the size of the errors in a sum over the
/// short side of A. Centred data has one. Nothing if there are none, or A is square; `rcond` is that with them.
template <Scalar T>
std::optional<Answer<T>> cut_at_gap(Call& call, const Problem<T>& problem, double rcond);

template <Scalar T>
Answer<T> solve_truncated(Graph& graph, const PseudoInverse<T>& inverse, const Problem<T>& problem);

/// Whether some rows of A are tiny where B is not. They are then rounding errors, and not equations in other units.
template <Scalar T>
bool has_rows_of_noise(Graph& graph, const Problem<T>& problem);

}  // namespace tegula::detail
