// Runs this rank's tasks on StarPU's workers, and has the tiles that they read sent to it.
#pragma once

#include <functional>
#include <optional>
#include <unordered_set>

#include "runtime/comm/message_pump.hpp"
#include "runtime/executors/dispatcher.hpp"
#include "runtime/executors/executor.hpp"

namespace tegula::detail {

class StarpuExecutor final : public Executor {
 public:
  /// Wakes the workers. It calls `poll` now and then while it waits for them.
  StarpuExecutor(ContextImpl& context, GraphState& state, std::function<void()> poll);

  /// Blocks while the submission window is full.
  void submit(Priority priority, Body& body, const Arguments& arguments) override;
  void broadcast(Priority priority, const Patch& window, const BroadcastTree& tree) override;
  void drain(bool monitored) override { pump_.run_until(0, monitored); }
  void drop_copies(Tile& tile) override;

  /// Has each borrowed tile go back to its origin as soon as the tasks so far are done with it.
  void write_back();
  /// While nothing is pending. Makes the caller's memory current.
  void return_borrowed();

  [[nodiscard]] Dispatcher& dispatcher() { return dispatcher_; }

 private:
  /// On the rank that has a tile which a task reads on another. Unless `is_new`, that one has a copy.
  void send(const char* task, Priority priority, const Patch& window, int to, bool is_new);
  /// On that rank.
  void receive(const char* task, const Patch& window, int from);
  /// On the owner. Says whether that rank had no copy yet.
  bool add_holder(const Patch& window, int rank);
  /// The weight of a copy's buffer, for the first task that reads it.
  Index charge(Tile& copy) const;
  void wait_for_room();
  void borrow(const std::shared_ptr<Tile>& tile);

  ContextImpl* context_;
  GraphState* state_;
  int rank_;
  std::optional<devices::Selected> callers_device_;  ///< StarPU may change it, if it has this thread move a tile.
  Engine::Awake awake_;
  Dispatcher dispatcher_;
  MessagePump pump_;
  std::unordered_set<std::shared_ptr<Tile>> borrowed_;
  std::size_t borrowed_bytes_ = 0;
};

}  // namespace tegula::detail
