// Keeps a graph's messages moving. Only the thread that submits the graph calls MPI, so it does this between tasks and
// while it waits.
#pragma once

#include <functional>

#include "runtime/context/context_impl.hpp"
#include "runtime/graph/state.hpp"

namespace tegula::detail {

class MessagePump {
 public:
  MessagePump(const ContextImpl& context, GraphState& state, std::function<void()> poll)
      : context_(&context), state_(&state), poll_(std::move(poll)) {}

  /// For each task that is submitted.
  void run_if_due();

  /// Until no more than `weight` is pending. If `monitored`, it calls `poll` whenever it wakes.
  void run_until(Index weight, bool monitored);

 private:
  const ContextImpl* context_;
  GraphState* state_;
  std::function<void()> poll_;
  Index tasks_ = 0;
};

}  // namespace tegula::detail
