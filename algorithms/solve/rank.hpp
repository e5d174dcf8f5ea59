// The condition and the rank of the R of a QR. All of these are collective, and wait.
#pragma once

#include <optional>

#include "algorithms/parts/entrywise.hpp"

namespace tegula::detail {

/// R 2^E, a copy of an upper trapezoid whose columns have norms in [1, 2). Its condition number is, within a factor of
/// sqrt(n), the least that any scaling of the columns gives (van der Sluis, 1969).
template <Scalar T>
struct Equilibrated {
  Equilibrated(Graph& graph, const Tiled<T>& from);

  [[nodiscard]] Tiled<T> leading(Index order) const { return r.block({0, order}, {0, order}); }

  /// Of a square one.
  [[nodiscard]] double rcond(Graph& graph) const;

  Tiled<T> r;  ///< Its tiles below the diagonal do not exist.
  Exponents exponents;
};

struct Rank {
  Index count = 0;
  double rcond = 1;    ///< The least singular value that counts, over the largest.
  double dropped = 0;  ///< The norm of the rest, over the same.
};

/// The most leading rows of a pivoted R whose rcond is above the tolerance. Nothing if the other rows are not small,
/// which means that the pivots have failed to reveal the rank.
template <Scalar T>
std::optional<Rank> reveal_rank(Graph& graph, const Equilibrated<T>& triangle, double tolerance);

}  // namespace tegula::detail
