// Small results of tasks, on the host of every rank.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "runtime/graph/graph.hpp"

namespace tegula::detail {

template <Scalar T>
class Gathering {
 public:
  explicit Gathering(Graph& graph) : graph_(&graph) {}

  /// Appends the entries of a window, column by column. Its whole tile comes to the host of its owner.
  void add(const Window<T>& window);

  /// Collective. Waits. In a dry run the entries rise from one to two, so that no pivot fails and no value deflates.
  [[nodiscard]] std::vector<T> get() const;

 private:
  struct Piece {
    Index first;
    std::vector<T> entries;
  };

  Graph* graph_;
  Index count_ = 0;
  std::shared_ptr<std::deque<Piece>> pieces_ = std::make_shared<std::deque<Piece>>();
};

}  // namespace tegula::detail
