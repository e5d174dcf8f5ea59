// Solves with the QR of a matrix of full column rank.
#pragma once

#include "algorithms/qr/factors.hpp"
#include "algorithms/solve/condition.hpp"

namespace tegula::detail {

template <Scalar T>
class FullRank {
 public:
  /// Collective. For the factors of an M with at least as many rows as columns. Throws `Singular` unless M has full
  /// rank.
  FullRank(Call& call, const QrFactors<T>& factors, double tolerance, Scaling scaling = Scaling::by_column);

  [[nodiscard]] double rcond() const { return triangle_.rcond; }

  /// The X that minimises |M X - C|. C lies beside M, and is used up; X lies in it.
  [[nodiscard]] Tiled<T> least_squares(const Tiled<T>& c) const;

  /// C = the X of least norm with M^H X = B. C lies beside M, and holds B in its top rows.
  void minimum_norm(const Tiled<T>& c) const;

 private:
  /// Brings the columns of the right-hand side into a safe range, and returns what undoes it.
  [[nodiscard]] Exponents tame(const Tiled<T>& b) const;

  Graph* graph_;
  const QrFactors<T>* factors_;
  Equilibrated<T> triangle_;
};

}  // namespace tegula::detail
