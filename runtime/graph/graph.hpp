// The tasks of one call.
//
// All ranks go through the same tasks in the same order, as if they ran one after another. A task runs on the rank that
// owns what it writes, which must be one rank; if it writes nothing, on the owner of its first tile. Tiles that it
// reads are sent there, and the copies serve later tasks until they are dropped or the tile is written.
//
// A task involves the owners of its tiles, and any other rank may leave it out. But when a tile is written, every rank
// that caches it must drop its copy. The loops of `tiles/loops/` see to both.
#pragma once

#include <exception>
#include <optional>

#include <tegula/report.hpp>

#include "runtime/context/blas_threads.hpp"
#include "runtime/context/floating_point.hpp"
#include "runtime/executors/dry_run.hpp"
#include "runtime/executors/inline.hpp"
#include "runtime/executors/starpu.hpp"
#include "runtime/executors/stream.hpp"
#include "runtime/graph/progress_monitor.hpp"
#include "runtime/graph/schedule.hpp"

namespace tegula::detail {

class Graph {
 public:
  /// A `small` graph is not worth waking a worker for. In a process without GPUs, the calling thread then runs each
  /// task as it is submitted, up to the first for which it must send or receive. In a forked child it runs
  /// them all. Given a `stream`, it queues them there, up to the first whose tiles lie elsewhere.
  explicit Graph(std::shared_ptr<ContextImpl> context, std::string_view routine = {}, bool small = false,
                 std::optional<CallerStream> stream = {});
  /// Waits for the tasks, and leaves the caller's memory current.
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  Graph(Graph&&) = delete;
  Graph& operator=(Graph&&) = delete;

  /// Blocks while too many tasks are pending. On one rank it may throw what `wait` would.
  template <class Codelet, class... Given>
  void submit(Codelet codelet, const Given&... given) {
    submit_with_priority({}, std::move(codelet), given...);
  }

  /// For `Queue`.
  template <class Codelet, class... Given>
  void submit_with_priority(Priority priority, Codelet codelet, const Given&... given) {
    Bound<Codelet>::list(arguments_, given...);
    Bound<Codelet> body(std::move(codelet), given...);
    execute(priority, body);
  }

  /// For a codelet that is not known when the library is compiled.
  void submit_body(Priority priority, Body& body, Arguments arguments) {
    arguments_ = std::move(arguments);
    execute(priority, body);
  }

  /// Sends a tile to some ranks along a tree, ahead of the tasks that read it there. Its owner and those ranks must all
  /// call it. A few readers get it from the owner, as any do that are left out.
  void broadcast(Priority priority, const Patch& window, std::span<const int> readers);

  /// Whether a task with tiles of these ranks involves this process.
  [[nodiscard]] bool involves(std::same_as<int> auto... owners) const {
    return context_->stands_for_all() || ((owners == rank_) || ...);
  }

  /// Frees the other ranks' copies of a tile once their tasks have run. Its owner and those ranks must all call it.
  void drop_copies(Tile& tile) const { executor_->drop_copies(tile); }
  /// The same for all tiles, on all ranks.
  void drop_copies() const { executor_->drop_all_copies(); }
  [[nodiscard]] bool has_copies() const { return executor_->may_have_copies(); }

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

  /// The reduction of a `Future`.
  struct Collective {  // NOLINT(*-special-member-functions): it is only held by pointer.
    virtual ~Collective() = default;
    virtual void run(const Communicator& ranks) = 0;
  };
  /// The next `wait` ends by running it, if it is still alive.
  void after_wait(std::weak_ptr<Collective> collective) { collectives_.push_back(std::move(collective)); }

  /// After `wait`. The rest of the graph is `small`.
  void end_small() {
    if (!is_dry_run() && ranks().size() == 1 && context_->engine().devices().empty()) executor_ = &inline_;
  }

  /// Before the last `wait`. Tiles in the caller's memory then go back there while other tasks still run.
  void write_back() {
    if (starpu_) starpu_->write_back();
  }
  /// After `wait`. Makes the caller's memory current.
  void return_borrowed() {
    if (starpu_) starpu_->return_borrowed();
  }

  /// For a call with an operand on a device.
  void keep_to_gpus();
  [[nodiscard]] bool keeps_to_gpus() const { return keeps_to_gpus_; }
  /// The caller's stream, if the tasks are queued there.
  [[nodiscard]] const std::optional<CallerStream>& stream() const { return caller_stream_; }

  /// Whether its tasks are only counted. A `Future` then has the value that its maker assumes.
  [[nodiscard]] bool is_dry_run() const { return dry_run_ || context_->skips_arithmetic; }

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  /// What the algorithms have taken from the schedule.
  [[nodiscard]] Report::Schedule& schedule_used() { return schedule_used_; }

  /// Collective, after `wait`. Fills in the schedule, and the counts summed over the ranks.
  void describe(Report& report) const;

  [[nodiscard]] ProgressMonitor& monitor() { return monitor_; }
  [[nodiscard]] const std::shared_ptr<ContextImpl>& context() const { return context_; }
  /// Its collectives may be used before the first task, and after `wait`.
  [[nodiscard]] const Communicator& ranks() const { return context_->ranks(); }
  [[nodiscard]] int rank() const { return rank_; }

 private:
  void call_workers();
  /// With `arguments_`.
  void execute(Priority priority, Body& body);
  /// Lets the caller see the progress, and cancel.
  void poll();

  std::shared_ptr<ContextImpl> context_;
  Communicator::Permit permit_;
  DefaultFloatingPoint modes_;
  int exceptions_before_ = std::uncaught_exceptions();
  int errors_before_ = live_errors();
  std::string_view routine_;
  int rank_;
  Schedule schedule_;
  Report::Schedule schedule_used_;
  std::optional<CallerStream> caller_stream_;
  bool keeps_to_gpus_ = false;
  std::optional<SerialBlas> serial_blas_;
  GraphState state_;
  ProgressMonitor monitor_;
  InlineExecutor inline_;
  std::optional<StreamExecutor> on_stream_;
  std::optional<StarpuExecutor> starpu_;
  std::optional<DryRunExecutor> dry_run_;
  Executor* executor_ = &inline_;
  std::vector<std::string> stages_{"input"};
  std::vector<std::weak_ptr<Collective>> collectives_;
  Arguments arguments_;
  Index submitted_ = 0;
};

}  // namespace tegula::detail
