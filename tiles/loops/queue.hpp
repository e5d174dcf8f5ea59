// A graph, and the priority that tasks get in it.
#pragma once

#include "runtime/graph/graph.hpp"

namespace tegula::detail {

/// Algorithms get one from a `Step`, by the role of their tasks. A graph is one too, for tasks that have no role.
class Queue {
 public:
  Queue(Graph& graph, Priority priority = {}) : graph_(&graph), priority_(priority) {}

  template <class Codelet, class... Given>
  void submit(Codelet codelet, const Given&... given) const {
    graph_->submit_with_priority(priority_, std::move(codelet), given...);
  }

  /// See `Graph::broadcast`.
  void broadcast(const Patch& window, std::span<const int> readers) const {
    graph_->broadcast(priority_, window, readers);
  }

  /// For tasks that finish what these have begun. They go before more is begun, while the data is still in the cache,
  /// and so free its workspace early.
  [[nodiscard]] Queue continuation() const { return {*graph_, {priority_.level + 1, priority_.critical}}; }

  [[nodiscard]] Graph& graph() const { return *graph_; }

 private:
  Graph* graph_;
  Priority priority_;
};

/// For one of a sequence of jobs, of which the earliest goes first.
inline Queue in_turn(Graph& graph, std::integral auto number) { return {graph, {-static_cast<int>(number)}}; }

}  // namespace tegula::detail
