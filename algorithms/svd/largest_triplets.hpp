// A few of the largest singular triplets, by Krylov's method. All but the accessors are collective.
#pragma once

#include <tegula/svd.hpp>

#include "algorithms/krylov/iteration.hpp"

namespace tegula::detail {

/// It only reads A, where that lies.
template <Scalar T>
class KrylovSvd {
 public:
  /// Refuses options that make no sense.
  KrylovSvd(Call& call, const SvdOptions& options, Shape a);

  /// Once. Says whether it was worth trying and has succeeded.
  bool solve(const Region& a);

  [[nodiscard]] int steps() const { return iteration_.steps(); }
  [[nodiscard]] std::vector<Real<T>> values() const;
  void form_u(const Tiled<T>& u) const;
  void form_vh(const Tiled<T>& vh) const;

 private:
  Call* call_;
  const SvdOptions* options_;
  KrylovIteration<T> iteration_;
  int exponent_ = 0;
  bool conjugated_ = false;  ///< Whether it has worked on the conjugate of A, the adjoint of how it is stored.
  RitzPairs<T> triplets_;
};

}  // namespace tegula::detail
