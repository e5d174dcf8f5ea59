// Solves with the QR of a matrix of full column rank. All of these are collective.
#pragma once

#include "algorithms/qr/factors.hpp"
#include "algorithms/solve/rank.hpp"

namespace tegula::detail {

template <Scalar T>
class FullRank {
 public:
  /// For the factors of an M with at least as many rows as columns.
  FullRank(Graph& graph, const QrFactors<T>& factors);

  [[nodiscard]] double rcond() const { return triangle_.rcond(*graph_); }

  /// The X that minimises |M X - 2^rows C|. C lies beside M, and is used up; X lies in it.
  [[nodiscard]] Tiled<T> least_squares(const Tiled<T>& c, const Exponents& rows = {}) const;

  /// C = the X of least norm with M^H X = B. C lies beside M, and holds B in its top rows.
  void minimum_norm(const Tiled<T>& c) const;

 private:
  Graph* graph_;
  const QrFactors<T>* factors_;
  Equilibrated<T> triangle_;
};

}  // namespace tegula::detail
