// Solves with the QR of a matrix M of full column rank. All of these are collective.
#pragma once

#include "algorithms/qr/factors.hpp"
#include "algorithms/solve/rank.hpp"

namespace tegula::detail {

/// The solves are with S = M 2^exponents(), whose columns have norms of about one.
template <Scalar T>
class FullRank {
 public:
  /// For the factors of an M with at least as many rows as columns.
  FullRank(Graph& graph, QrFactors<T> factors);

  [[nodiscard]] Exponents exponents() const { return permuted(triangle_.exponents, inverse(factors_.permutation())); }
  [[nodiscard]] const Tiled<T>& r() const { return triangle_.r; }
  [[nodiscard]] double rcond() const { return triangle_.rcond(*graph_); }

  /// Solves [I S; S^H 0] [F; G] = [F; G] in place. F lies beside M. If M is square, G is empty, and F becomes S^-1 F.
  void substitute(const Tiled<T>& f, const Tiled<T>& g) const;

 private:
  Graph* graph_;
  QrFactors<T> factors_;
  Equilibrated<T> triangle_;
};

}  // namespace tegula::detail
