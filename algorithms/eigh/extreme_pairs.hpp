// A few eigenpairs at either end, by Krylov's method. All but the accessors are collective.
#pragma once

#include <tegula/eigh.hpp>

#include "algorithms/krylov/iteration.hpp"
#include "algorithms/solve/cholesky_factor.hpp"

namespace tegula::detail {

/// Once it has succeeded, it has the members of `TwoStageEigh`. It only reads A, and tries only once.
template <Scalar T>
class KrylovEigh {
 public:
  /// Refuses options that make no sense.
  KrylovEigh(Call& call, const EighOptions& options, Index order, Range places, bool generalized);

  [[nodiscard]] bool is_worth_trying() const { return worth_trying_; }

  /// For a standard problem, where A lies. Checks it. Says whether that has succeeded.
  bool solve(const Region& a);
  /// For the standard form of the checked lower triangle of 2^exponent D A D, which is never formed.
  bool solve(const Tiled<T>& a, const Norms& sizes, int exponent, const CholeskyFactor<T>& b);

  [[nodiscard]] std::vector<Real<T>> values() const;
  [[nodiscard]] static int sweeps() { return 0; }
  [[nodiscard]] int steps() const { return iteration_.steps(); }
  void form(Call& call, const Tiled<T>& x);

 private:
  /// The operator of the triangle, with the sign that makes the wanted values the largest.
  [[nodiscard]] Operator<T> operator_of(const Tiled<T>& a, Uplo uplo, const KrylovBasis<T>& basis, int exponent) const;
  bool run(KrylovBasis<T> basis, Operator<T> a, const Tiled<T>& start, const Norms& sizes);

  Call* call_;
  const EighOptions* options_;
  bool lowest_;
  Range places_;  ///< Counted from that end.
  KrylovIteration<T> iteration_;
  bool worth_trying_;
  int exponent_ = 0;
  bool conjugated_ = false;  ///< Whether it has worked on the transpose of A.
  RitzPairs<T> pairs_;
};

}  // namespace tegula::detail
