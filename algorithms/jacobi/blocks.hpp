// Jacobi's method on blocks of columns.
//
// Neighbouring blocks form pairs, each in one tile. A round finds a unitary W for each pair, by a sweep through its
// small Hermitian matrix, and multiplies the pair by it. W also reverses the columns, so the blocks change places, and
// the next round pairs each with its other neighbour. All have met after as many rounds as there are blocks (Luk and
// Park, 1989). The pairs are dealt to the ranks in order, so only those at the seams travel.
#pragma once

#include <tegula/jacobi.hpp>

#include "tiles/call.hpp"

namespace tegula::detail {

enum class Sides {
  one,  ///< A V gets orthogonal columns. No sum of their squares may overflow.
  two,  ///< V^H A V becomes diagonal.
};

template <Scalar T>
struct Rotated {
  Tiled<T> a;
  Tiled<T> v;  ///< Holds nothing unless it was asked for.
  int sweeps = 0;
};

/// Collective. Waits. For a square A that has been scaled by 2^exponent. Throws `NumericalError` if the sweeps run out.
template <Scalar T>
Rotated<T> rotate_blocks(Call& call, Sides sides, Tiled<T> a, bool with_v, const JacobiOptions& options, int exponent);

}  // namespace tegula::detail
