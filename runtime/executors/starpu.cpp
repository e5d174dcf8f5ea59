#include "runtime/executors/starpu.hpp"

#include <algorithm>

#include <tegula/error.hpp>

#include "runtime/comm/message_check.hpp"
#include "runtime/graph/submission_window.hpp"
#include "runtime/memory/replica.hpp"

namespace tegula::detail {

StarpuExecutor::StarpuExecutor(ContextImpl& context, GraphState& state, std::function<void()> poll)
    : context_(&context),
      state_(&state),
      rank_(context.ranks().rank()),
      awake_(context.engine(), context.cpu_workers()),
      dispatcher_(context, state),
      pump_(context, state, std::move(poll)) {
  if (!context.engine().devices().empty()) callers_device_.emplace(devices::current());
}

void StarpuExecutor::wait_for_room() {
  if (state_->pending() > submission_window::most) pump_.run_until(submission_window::most * 3 / 4, true);
  pump_.run_if_due();
  if (state_->recording) state_->recording->queueing();
}

void StarpuExecutor::submit(Priority priority, Body& body, const Arguments& arguments) {
  wait_for_room();
  const int runner = runner_of(arguments);
  Index weight = submission_window::weight_of_task(std::ssize(context_->cpu_workers()), !context_->gpu_ids().empty());
  for (const auto& [window, access] : arguments) {
    if (access != Access::read) {
      if (window->owner() != runner) throw Error("internal error: a task writes tiles of several ranks");
      drop_copies(*window->tile);
      ++window->tile->label().version;
    }
    if (window->owner() == rank_) {
      borrow(window->tile);
      if (runner != rank_) send(body.traits.name, priority, *window, runner, add_holder(*window, runner));
    } else if (runner == rank_) {
      receive(body.traits.name, *window, window->owner());
      weight += charge(*window->tile);
    }
  }
  if (runner == rank_)
    dispatcher_.submit(priority, body.detach(), arguments, std::min(weight, submission_window::heaviest_task));
}

// A rank that has a copy already takes a new one, since only the owner would know of it.
void StarpuExecutor::broadcast(Priority priority, const Patch& window, const BroadcastTree& tree) {
  constexpr auto task = "broadcast";
  wait_for_room();
  const std::vector<int>& ranks = tree.ranks();
  if (window.owner() == rank_) borrow(window.tile);
  for (std::size_t k = 1; k < ranks.size(); ++k) {
    const int parent = ranks[tree.parent(k)];
    if (window.owner() == rank_) add_holder(window, ranks[k]);
    if (parent == rank_) send(task, priority, window, ranks[k], true);
    if (ranks[k] != rank_) continue;
    window.tile->drop();
    receive(task, window, parent);
  }
}

bool StarpuExecutor::add_holder(const Patch& window, int rank) {
  std::vector<int>& holders = window.tile->holders();
  if (std::ranges::count(holders, rank) > 0) return false;
  if (holders.empty()) note_copied(window.tile);
  holders.push_back(rank);
  return true;
}

void StarpuExecutor::send(const char* task, Priority priority, const Patch& window, int to, bool is_new) {
  if (context_->checks_messages) announce_read(context_->ranks(), task, window, to, is_new);
  if (!is_new) return;
  ++state_->messages;
  state_->bytes_sent += static_cast<Index>(window.tile->bytes());
  Tile& tile = *window.tile;
  const Index weight =
      tile.is_send_buffer() ? submission_window::weight_of_send_buffer(tile.bytes(), context_->budget().cap()) : 1;
  context_->ranks().send(tile, to, priority.in_stage(state_->stage()), weight, *state_);
}

void StarpuExecutor::receive(const char* task, const Patch& window, int from) {
  Tile& tile = *window.tile;
  const bool arrives =
      context_->checks_messages ? check_read(context_->ranks(), task, window, from, *state_) : !tile.defined();
  if (tile.defined() && !arrives) return;
  note_copied(window.tile);
  tile.define(context_->budget(), state_->failed());
  if (arrives) context_->ranks().receive(tile, from, *state_);
}

Index StarpuExecutor::charge(Tile& copy) const {
  if (std::exchange(copy.is_charged(), true)) return 0;
  const Budget& budget = context_->budget();
  return submission_window::weight_of_buffer(copy.bytes(), budget.promised() + borrowed_bytes_, budget.cap());
}

void StarpuExecutor::drop_copies(Tile& tile) {
  if (tile.owner() != rank_) {
    tile.drop();
  } else if (!tile.holders().empty()) {
    tile.holders().clear();
  }
}

void StarpuExecutor::borrow(const std::shared_ptr<Tile>& tile) {
  if (!tile->has_origin() || !borrowed_.insert(tile).second) return;
  tile->borrow(context_->budget());
  borrowed_bytes_ += tile->bytes();
}

void StarpuExecutor::write_back() {
  struct Request {
    starpu_data_handle_t handle;
    int node;
    GraphState* state;
  };
  const auto arrived = [](void* argument) {
    const std::unique_ptr<Request> request(static_cast<Request*>(argument));
    starpu_data_release_on_node(request->handle, request->node);
    request->state->end(1);
  };
  for (const auto& tile : borrowed_) {
    if (tile->affinity().device == tile->origin_device()) continue;
    const int node = memory_node(tile->origin_device());
    state_->begin(1);
    starpu_data_acquire_on_node_cb(tile->handle(), node, STARPU_R, arrived, new Request{tile->handle(), node, state_});
  }
}

void StarpuExecutor::return_borrowed() {
  write_back();
  if (state_->pending() > 0) drain(false);
  for (const auto& tile : borrowed_) tile->give_back();
  borrowed_.clear();
}

}  // namespace tegula::detail
