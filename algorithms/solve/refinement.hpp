// Iterative refinement with residuals and unknowns in doubled precision, as in LAPACK's `gesvxx` (Demmel and others,
// 2006 and 2009), and what it shows about the matrix. All of these are collective, and wait.
#pragma once

#include <limits>

#include "algorithms/solve/factorization.hpp"

namespace tegula::detail {

/// Of one column of X.
struct Accuracy {
  enum class State {
    accurate,  ///< Nothing better is to be had.
    /// No unknown would change by a further step, and every equation holds to the rounding of its own terms. But the
    /// rounding of the residual may hide an error.
    settled,
    stalled,
  };

  double error_bound = std::numeric_limits<double>::infinity();
  double backward_error = std::numeric_limits<double>::infinity();
  State state = State::stalled;

  [[nodiscard]] bool is_accurate() const { return state == State::accurate; }
};

template <Scalar T>
struct Refined {
  Tiled<T> x;
  std::vector<Accuracy> columns;
  int steps = 0;
  /// The z of a column that is not accurate, and two samples of its error.
  std::vector<Tiled<Double<T>>> unsettled{};
};

template <Scalar T>
class Refinement {
 public:
  using W = Double<T>;

  Refinement(const System<T>& system, const Factorization<T>& factors)
      : graph_(&system.graph()), system_(&system), factors_(&factors) {}

  /// Whether it removes a random error. It cannot if M is singular, whatever the right-hand side.
  [[nodiscard]] bool converges() const;

  /// For all of B. Without `refine`, the first solution is judged, and counts as accurate if it is finite.
  [[nodiscard]] Refined<T> solve(bool refine) const;

  /// The scaling that brings the unknowns of these sizes, and the sum of the terms of each equation, to about one.
  /// Partial pivoting is then stable for each equation (Skeel, 1979). Nothing if the sizes are not finite.
  [[nodiscard]] std::optional<Equilibration> scaling_for(const std::vector<Tiled<W>>& samples) const;

  /// That for the unknowns of random problems, which comes near the least condition number (Bauer, 1963).
  [[nodiscard]] std::optional<Equilibration> best_scaling() const;

 private:
  struct Iterate;

  [[nodiscard]] Tiled<W> random(Index count, Range block, const Exponents& sizes, std::uint64_t seed) const;
  [[nodiscard]] Iterate step(const Tiled<W>& c, const Doubled<W>& z, double size_of_rest, bool skips_zeros,
                             double expected_error) const;
  /// The least size of a column of z outside X, other than zero.
  [[nodiscard]] double size_of_rest(const Tiled<W>& z) const;
  /// The error of a residual, over the sum of its terms.
  [[nodiscard]] double residual_roundoff() const;
  /// A sample for each column of what the rounding of the residual, and that of its solve, may hide.
  [[nodiscard]] Tiled<W> hidden_error(const Residual<W>& residual) const;
  /// For the columns of B from `first` on, starting at z.
  void refine_columns(const Tiled<W>& c, const Tiled<W>& start, Index first, int most_steps, Refined<T>& result) const;
  /// Solves for all of B at once, and judges that by a few probes. Says whether they need no refinement.
  bool solve_and_probe(Refined<T>& result) const;

  Graph* graph_;
  const System<T>* system_;
  const Factorization<T>* factors_;
};

}  // namespace tegula::detail
