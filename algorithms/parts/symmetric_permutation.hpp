// Rows and columns of a Hermitian or symmetric matrix, of which only the lower triangle is read or written.
#pragma once

#include "algorithms/parts/permute.hpp"

namespace tegula::detail {

/// The lower triangle of the given rows and columns, which ascend, in one tile.
template <Scalar T>
Tiled<T> principal_submatrix(Queue queue, const Tiled<T>& a, const std::vector<Index>& lines);

/// Permutes the rows and columns from `first` on, as the permutation counts them from there. The columns before hold
/// a factor, whose rows go along. `mirror` is the op that leaves the matrix as it is. Only what moves is sent.
template <Scalar T>
void permute_symmetrically(Queue queue, const Permutation& permutation, const Tiled<T>& a, Index first, Op mirror);

}  // namespace tegula::detail
