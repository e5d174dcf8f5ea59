// Sums of products that are made where their factors lie.
#pragma once

#include <map>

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

}  // namespace tegula::detail
