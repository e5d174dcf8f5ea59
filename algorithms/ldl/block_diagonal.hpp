// The D of L D L^H. `mirror` is the op that leaves it as it is. The largest entry of a block of order two is the one
// off its diagonal, so those blocks are well-conditioned, and indefinite if they are Hermitian.
#pragma once

#include "algorithms/parts/norms.hpp"
#include "algorithms/parts/pivoted_block.hpp"

namespace tegula::detail {

template <Scalar T>
double frobenius_norm(const BlockDiagonal<T>& d);

/// Blocks under that size become that multiple of the identity.
template <Scalar T>
BlockDiagonal<T> at_least(BlockDiagonal<T> d, double size);

template <Scalar T>
BlockDiagonal<T> inverted(BlockDiagonal<T> d, Op mirror);

/// Numbers, none out of range, whose product is the determinant.
template <Scalar T>
std::vector<T> factors_of_determinant(const BlockDiagonal<T>& d, Op mirror);

/// Those of its eigenvalues, once rows and columns are divided by `lengths`. Up to `noise` they count as zero. A
/// symmetric D that is not Hermitian has only ones and zeros, for its singular values.
template <Scalar T>
std::vector<int> signs_of(const BlockDiagonal<T>& d, Op mirror, const Norms& lengths, double noise);

/// C = D C.
template <Scalar T>
void multiply_block_diagonal(Graph& graph, const BlockDiagonal<T>& d, Op mirror, const Tiled<T>& c);

}  // namespace tegula::detail
