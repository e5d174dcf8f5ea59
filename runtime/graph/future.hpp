// A small result of tasks, which every rank is to have on its host.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "runtime/graph/graph.hpp"

namespace tegula::detail {

/// The graph's next `wait` reduces all futures that are alive, so any number of them share one wait. All ranks must
/// make them, and let go of them, at the same points. None may outlive its graph.
template <class V>
class [[nodiscard]] Future {
 public:
  /// `reduce` is collective, and joins what the tasks have left on each rank. In a dry run, where they leave nothing,
  /// `assume` is applied to its result.
  Future(Graph& graph, std::function<V(const Communicator&)> reduce, std::function<void(V&)> assume = {})
      : graph_(&graph), state_(std::make_shared<State>(std::move(reduce))) {
    if (graph.is_dry_run()) state_->assume = std::move(assume);
    graph.after_wait(state_);
  }
  ~Future() = default;
  Future(const Future&) = delete;
  Future& operator=(const Future&) = delete;
  Future(Future&&) = default;
  Future& operator=(Future&&) = default;

  /// Collective. Waits, unless the graph has waited since the future was made.
  [[nodiscard]] V get() const& { return value(); }
  [[nodiscard]] V get() && { return std::move(value()); }

 private:
  struct State final : Graph::Collective {
    std::function<V(const Communicator&)> reduce;
    std::function<void(V&)> assume;
    V value{};

    explicit State(std::function<V(const Communicator&)> how) : reduce(std::move(how)) {}
    void run(const Communicator& ranks) override {
      value = std::exchange(reduce, nullptr)(ranks);
      if (assume) assume(value);
    }
  };

  [[nodiscard]] V& value() const {
    if (state_->reduce) graph_->wait();
    return state_->value;
  }

  Graph* graph_;
  std::shared_ptr<State> state_;
};

}  // namespace tegula::detail
