// Krylov's method for the largest eigenvalues or singular values. All of this is collective.
#pragma once

#include <optional>

#include "algorithms/krylov/budget.hpp"
#include "algorithms/krylov/process.hpp"

namespace tegula::detail {

struct KrylovRequest {
  Index wanted;
  Shape shape;  ///< Of A.
  KrylovCosts costs;
  bool asked;  ///< Whether the caller has named the method.
  std::optional<double> tolerance;
  Index starts;  ///< The vectors that the caller gives.
};

/// 2^exponent A, without overflow or underflow on the way.
template <Scalar T>
Operator<T> scaled_operator(Graph& graph, Operator<T> a, int exponent);

template <Scalar T>
class KrylovIteration {
 public:
  KrylovIteration(const Call& call, const KrylovRequest& request);

  [[nodiscard]] bool is_worth_trying() const;

  [[nodiscard]] KrylovBasis<T> empty_basis(Graph& graph, Index rows, const Distribution& of_a) const {
    return {graph, rows, of_a, widest_};
  }

  /// Once. Nothing if it has given up. `start` is empty, or a block of the basis. The random numbers follow from
  /// `sizes`, any norms of A, so that no matrix can have been made to hide from them.
  std::optional<RitzPairs<T>> run(KrylovProcess<T>& process, const Tiled<T>& start, const Norms& sizes);

  [[nodiscard]] int steps() const { return budget_.products(); }

 private:
  std::optional<RitzPairs<T>> iterate(KrylovProcess<T>& process, std::uint64_t seed);

  KrylovRequest request_;
  Index unit_;
  Index width_;   ///< Of the first block.
  Index widest_;  ///< It then has a random column for every copy that a value may need.
  Index most_;    ///< The columns of the basis.
  KrylovBudget budget_;
};

}  // namespace tegula::detail
