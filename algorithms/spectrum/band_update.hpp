// What the two reductions to a band share in a step: products with the trailing matrix, and its update.
#pragma once

#include <map>
#include <vector>

#include "tiles/tiled.hpp"

namespace tegula::detail {

/// A sum to which each rank adds in chains of its own. Tasks of one chain run in the order of their submission.
template <Scalar T>
class PartialSums {
 public:
  /// The total will be on `owner`, who must add to it.
  PartialSums(Shape shape, int owner) : shape_(shape), owner_(owner) {}

  struct Term {
    Window<T> sum;
    bool fresh;  ///< It has no value yet.
    [[nodiscard]] T beta() const { return fresh ? 0 : 1; }
  };
  Term term(int rank, int chain = 0);

  [[nodiscard]] Window<T> total(Graph& graph, int priority) const;

 private:
  Shape shape_;
  int owner_;
  std::map<std::pair<int, int>, Window<T>> terms_;
};

/// The sum of X[k] Y[k]^H. Each term is computed on the owner of its Y.
template <Scalar T>
Window<T> sum_of_products(Graph& graph, int priority, const Windows<T>& x, const Windows<T>& y);

/// C -= X Y^H, where each X and each Y serves many blocks.
template <Scalar T>
class OuterUpdate {
 public:
  /// Collective. Waits.
  explicit OuterUpdate(Graph& graph);

  /// What `subtract` takes for a factor.
  [[nodiscard]] Window<T> prepare(int priority, const Window<T>& factor) const;

  void subtract(int priority, const Window<T>& x, const Window<T>& y, const Window<T>& c) const;

  /// The same in the lower triangle, for X = [V, W] and Y = [W, V].
  void subtract_hermitian(int priority, const Window<T>& x, const Window<T>& y, const Window<T>& c) const;

 private:
  Graph* graph_;
  bool sliced_;
};

}  // namespace tegula::detail
