// The tasks of one call.
//
// All ranks go through the same tasks in the same order, as if they ran one after another. A task runs on the rank that
// owns what it writes, which must be one rank; if it writes nothing, on the owner of its first tile. Tiles that it
// reads are sent there, and the copies serve later tasks until the tile is written, let go, or `done_with`.
//
// A task concerns the owners of its tiles, and any other rank may leave it out. But a rank that holds a copy must see
// what ends it: a loop that leaves tasks out first drops the copies of the tiles that it writes.
#pragma once

#include <exception>
#include <optional>
#include <unordered_set>

#include <tegula/report.hpp>

#include "runtime/context/blas_threads.hpp"
#include "runtime/context/floating_point.hpp"
#include "runtime/executors/dispatcher.hpp"
#include "runtime/graph/progress_monitor.hpp"

namespace tegula::detail {

class Graph {
 public:
  /// A `small` graph is not worth waking a worker for. In a process without GPUs, the calling thread then runs each
  /// task as it is submitted, up to the first for which it must send or receive. In a forked child it runs
  /// them all.
  explicit Graph(std::shared_ptr<ContextImpl> context, std::string_view routine = {}, bool small = false);
  /// Waits for the tasks, and leaves the caller's memory current.
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  Graph(Graph&&) = delete;
  Graph& operator=(Graph&&) = delete;

  /// Of the tasks that are ready, the one with the higher priority runs first. Blocks while too many are pending. On
  /// one rank it may throw what `wait` would.
  template <class Codelet, class... Given>
  void submit(int priority, Codelet codelet, const Given&... given) {
    Bound<Codelet>::list(arguments_, given...);
    if (!dispatcher_ && needs_workers()) call_workers();
    if (!dispatcher_) {
      take_here(Bound<Codelet>(std::move(codelet), given...));
    } else if (const auto weight = gather()) {
      dispatcher_->submit(priority, std::make_unique<Bound<Codelet>>(std::move(codelet), given...), arguments_,
                          *weight);
    }
  }

  /// Whether a task with tiles of these ranks concerns this process.
  [[nodiscard]] bool concerns(std::same_as<int> auto... owners) const {
    return context_->stands_for_all() || ((owners == rank_) || ...);
  }

  /// Frees the other ranks' copies of a tile once their tasks have run.
  void done_with(const Patch& window) const { forget_copies(*window.tile); }
  void forget_copies(Tile& tile) const;

  /// The tasks that follow yield to all earlier ones, whatever their priorities.
  void next_stage(std::string name);
  [[nodiscard]] const std::vector<std::string>& stages() const { return stages_; }
  /// After `wait`.
  [[nodiscard]] const auto& stage_ends() const { return state_.stage_ends(); }

  /// Records a failure of this rank. Submission must go on as on the others, until `wait`.
  void fail(Failure failure) { state_.fail(std::move(failure)); }

  /// Skips the bodies of this rank's tasks until `wait`, which does not throw for it. A body may call this.
  void abandon() { state_.abandoned = true; }

  /// Collective. Waits for all that was submitted, and throws on every rank if any has failed.
  void wait();

  /// After `wait`. The rest of the graph is `small`.
  void end_small() {
    if (!is_dry_run() && ranks().size() == 1 && context_->engine().devices().empty()) dispatcher_.reset();
  }

  /// After `wait`. Makes the caller's memory current.
  void return_borrowed();

  /// Collective, after `wait`. Fills in the counts, summed over the ranks.
  void count(Report& report) const;

  void keep_to_gpus() {
    if (dispatcher_) dispatcher_->keep_to_gpus();
  }
  [[nodiscard]] bool keeps_to_gpus() const { return dispatcher_ && dispatcher_->keeps_to_gpus(); }

  /// Whether its tasks are only counted. Whoever reads their results must then make some up.
  [[nodiscard]] bool is_dry_run() const { return planner_ != nullptr; }

  [[nodiscard]] ProgressMonitor& monitor() { return monitor_; }
  [[nodiscard]] const std::shared_ptr<ContextImpl>& context() const { return context_; }
  /// Its collectives may be used before the first task, and after `wait`.
  [[nodiscard]] const Communicator& ranks() const { return context_->ranks(); }
  [[nodiscard]] int rank() const { return rank_; }

 private:
  void call_workers();

  // These act on `arguments_`.
  /// If so, they take the rest of the graph.
  bool needs_workers();
  /// Queues this rank's part of the messages that a task needs. Returns the task's weight if it runs here.
  std::optional<Index> gather();
  /// Without workers.
  void take_here(const Body& body);
  /// Gives the tiles their memory, unless the graph has failed or fails by that. Says whether it did.
  bool allocate();
  void run(const Body& body);

  void send(const std::shared_ptr<Tile>& tile, int to);
  void receive(const std::shared_ptr<Tile>& tile);
  void note_copied(const std::shared_ptr<Tile>& tile);
  void use(const std::shared_ptr<Tile>& tile);
  /// Lets the caller see the progress, and cancel.
  void look();
  /// `look`, and what else is due every few tasks.
  void poll();
  /// Moves messages until no more than `weight` is pending.
  void drain_to(Index weight, bool watched = true);

  std::shared_ptr<ContextImpl> context_;
  Communicator::Permit permit_;
  DefaultFloatingPoint modes_;
  int exceptions_before_ = std::uncaught_exceptions();
  int errors_before_ = live_errors();
  std::string_view routine_;
  int rank_;
  Planner* planner_;
  std::optional<devices::KeepCurrent> current_device_;
  std::optional<SerialBlas> serial_blas_;
  std::optional<Engine::Awake> awake_;
  GraphState state_;
  ProgressMonitor monitor_;
  std::optional<Dispatcher> dispatcher_;
  std::vector<std::string> stages_{"input"};
  Arguments arguments_;
  std::vector<Block<std::byte>> blocks_;
  std::unordered_set<std::shared_ptr<Tile>> borrowed_;
  std::size_t borrowed_bytes_ = 0;
  std::vector<std::weak_ptr<Tile>> copied_;
  Index submitted_ = 0;
  Index messages_ = 0;
  Index bytes_sent_ = 0;
};

}  // namespace tegula::detail
