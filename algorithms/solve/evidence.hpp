// What the attempts of one solve have found out about A and X. All of these but the accessors are collective.
//
// The rank is full if, in some scaling, the matrix is further than its own rounding from losing it, and either the
// errors of the factors cannot explain that distance or refinement converges. Factors that fail propose another
// scaling.
#pragma once

#include <tegula/solve.hpp>

#include "algorithms/solve/refinement.hpp"

namespace tegula::detail {

/// Why an attempt was given up. It is empty if the attempt succeeded, or did not apply.
using Reason = std::string;

template <Scalar T>
class Evidence {
 public:
  Evidence(const System<T>& system, const SolveOptions& options) : system_(&system), options_(options) {}

  /// Whether the factors show that the rank is full.
  Reason test_rank(const Factorization<T>& factors);
  /// Solves and refines, and keeps each column that is better than before.
  Reason refine(const Factorization<T>& factors);
  /// Both in turn.
  Reason test_and_refine(const Factorization<T>& factors);

  [[nodiscard]] bool is_solved() const;
  [[nodiscard]] bool has_settled() const;
  /// The rcond that a matrix of full rank must exceed.
  [[nodiscard]] double least_rcond() const;

  bool full_rank = false;
  double rcond = 0;  ///< That which has shown the rank to be full, or else the greatest so far.
  std::optional<Index> zero_pivot;
  std::optional<Equilibration> proposal;
  std::optional<Refined<T>> best;
  std::string method;  ///< The last that has improved X.

 private:
  void propose(const Factorization<T>& from, std::optional<Equilibration> scaling);

  const System<T>* system_;
  SolveOptions options_;
  /// Whether factors have failed the test of the rank. Later ones have a scaling that need not suit X, so they refine
  /// it.
  bool doubted_ = false;
};

}  // namespace tegula::detail
