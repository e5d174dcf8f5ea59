// What the two reductions to a band share in a step: products with the trailing matrix, and its update.
#pragma once

#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/partial_sums.hpp"
#include "algorithms/two_stage/stripes.hpp"

namespace tegula::detail {

/// The sum of X[k] Y[k]^H, which has the given shape, on the home of the first stripe.
template <Scalar T>
Window<T> sum_of_products(Graph& graph, int priority, const Stripes& stripes, Shape shape, const Windows<T>& x,
                          const Windows<T>& y);

/// C -= X Y^H, where each X and each Y serves many blocks.
template <Scalar T>
class OuterUpdate {
 public:
  /// Collective. Waits.
  explicit OuterUpdate(Graph& graph);

  /// What `subtract` takes for a factor.
  [[nodiscard]] Window<T> prepare(int priority, const Window<T>& factor) const;

  /// For the rows of Y from `first` on.
  void subtract(int priority, const Window<T>& x, const Window<T>& y, Index first, const Window<T>& c) const;

  /// The same on and below the diagonal, for those rows of both X = [V, W] and Y = [W, V].
  void subtract_hermitian(int priority, const Window<T>& x, const Window<T>& y, Index first, const Window<T>& c) const;

 private:
  Graph* graph_;
  bool sliced_;
};

}  // namespace tegula::detail
