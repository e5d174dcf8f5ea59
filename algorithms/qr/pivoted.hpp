// Column-pivoted QR at the speed of matrix products.
//
// With a random G of a few more columns than a panel, the rows of the sketch S = A^H G have about the lengths and
// angles of its columns. A tournament of LU panels nominates rows of S, and Gram-Schmidt ranks the nominees. The
// reflectors are applied to G as well, and then S - R12^H G1 is the sketch of the trailing matrix, even if R11 is
// singular.
#pragma once

#include "algorithms/parts/permute.hpp"
#include "algorithms/qr/householder.hpp"

namespace tegula::detail {

/// Collective. Takes `q`, which has yet to start on `a`, through all its panels, and waits for the pivots of each.
/// The sketch is drawn anew for each of the `stages`, which cut the rows; empty stands for one.
template <Scalar T>
Permutation factor_pivoted(Graph& graph, const Tiled<T>& a, Householder<T>& q, std::uint64_t seed,
                           const Ranges& stages);

}  // namespace tegula::detail
