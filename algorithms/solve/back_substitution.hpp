// Least squares from R and Q^H B alone, where A is gone and no residual can test X.
#pragma once

#include "algorithms/parts/norms.hpp"
#include "algorithms/solve/rank.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

/// The relative errors that a relative change of one in each column of A and B brings to the worst column of X.
struct Sensitivity {
  double scaled = 0;  ///< A likely one, with equilibrated columns, and beside B if X is smaller.
  double likely = 0;  ///< The same in the max-norm of X itself.
  double worst = 0;   ///< The same if the change lines up with the residual.
};

/// An X that is likely to err by more than this is refused.
inline constexpr double most_likely_error = 0.05;

/// Collective. Waits. C = 2^E R^-1 C, with column j times 2^undo[j]. A had so many rows, and the residuals have the
/// given norms.
template <Scalar T>
Sensitivity back_substitute(Graph& graph, const Equilibrated<T>& triangle, const Tiled<T>& c, const Exponents& undo,
                            Index rows, const Norms& residuals);

/// Throws `NumericalError`.
[[noreturn]] void refuse_sensitive(const Call& call);

}  // namespace tegula::detail
