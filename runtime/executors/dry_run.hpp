// Runs nothing, and enters each task in the accounts of the context's planner.
#pragma once

#include "runtime/comm/communicator.hpp"
#include "runtime/executors/executor.hpp"
#include "runtime/executors/planner.hpp"
#include "runtime/graph/state.hpp"

namespace tegula::detail {

class DryRunExecutor final : public Executor {
 public:
  DryRunExecutor(Planner& planner, GraphState& state) : planner_(&planner), state_(&state) {}

  void submit(Priority priority, Body& body, const Arguments& arguments) override {
    if (state_->failed()) reduce_error(Communicator(), state_->failure());  // No other rank is waiting.
    const double flops =
        planner_->submit(priority, body.traits, arguments, [this](const auto& tile) { note_copied(tile); });
    state_->flops.store(state_->flops + flops, std::memory_order_relaxed);
  }
  void broadcast(Priority /*priority*/, const Patch& window, const BroadcastTree& tree) override {
    planner_->broadcast(*window.tile, tree);
    note_copied(window.tile);
  }
  void drain(bool monitored) override {
    if (monitored) planner_->wait();
  }
  void next_stage(std::string_view name) override { planner_->next_stage(name); }
  void drop_copies(Tile& tile) override { Planner::drop_copies(tile); }

 private:
  Planner* planner_;
  GraphState* state_;
};

}  // namespace tegula::detail
