#include "runtime/graph/graph.hpp"

#include <tegula/error.hpp>

#include "runtime/context/fork.hpp"
#include "runtime/graph/user_code.hpp"
#include "runtime/memory/address_space.hpp"

namespace tegula::detail {
namespace {

constexpr Index tasks_per_poll = 64;

std::shared_ptr<ContextImpl> usable(std::shared_ptr<ContextImpl> context) {
  if (context->lost_its_gpus())
    throw ResourceError("CUDA does not survive a fork, so the child must make its own context");
  if (Dispatcher::inside_task() || UserCode::is_running())
    throw InvalidArgument("Tegula cannot be called from a generator, or any function that it runs on entries or tiles");
  if (ProgressMonitor::inside_callback()) throw InvalidArgument("Tegula cannot be called from a progress callback");
  return context;
}

}  // namespace

Graph::Graph(std::shared_ptr<ContextImpl> context, std::string_view routine, bool small,
             std::optional<CallerStream> stream)
    : context_(usable(std::move(context))),
      permit_(context_->ranks().enter()),
      routine_(routine),
      rank_(context_->ranks().rank()),
      schedule_(Schedule::of(*context_)),
      caller_stream_(stream),
      monitor_(*context_, routine, state_),
      inline_(*context_, state_) {
  if (Planner* const planner = context_->planner()) {
    executor_ = &dry_run_.emplace(*planner, state_);
    return;
  }
  serial_blas_.emplace();
  if (stream) {
    executor_ = &on_stream_.emplace(*context_, state_, *stream);
  } else if (!is_forked() && (!small || !context_->engine().devices().empty())) {
    call_workers();
  }
  if (context_->trace() != nullptr) state_.recording.emplace(*context_->trace());
  context_->budget().start_peak();
}

Graph::~Graph() {
  // Only an `Error` is thrown on every rank. After anything else, the others would wait for this one for ever.
  if (std::uncaught_exceptions() > exceptions_before_ && live_errors() <= errors_before_)
    ranks().abort("out of memory for the records of a call");
  executor_->drain(false);
  drop_copies();
  return_borrowed();
  if (state_.recording)
    state_.recording->close(routine_, stages_, stage_ends(), ranks().size() == 1 && state_.cuda_tasks == 0);
}

void Graph::call_workers() {
  executor_->drain(false);
  executor_ = &starpu_.emplace(*context_, state_, [this] { poll(); });
  if (keeps_to_gpus_) keep_to_gpus();
}

void Graph::keep_to_gpus() {
  keeps_to_gpus_ = true;
  if (starpu_) starpu_->dispatcher().keep_to_gpus();
}

void Graph::execute(Priority priority, Body& body) {
  if (++submitted_ % tasks_per_poll == 0) {
    poll();
    if (context_->has_address_limit() && address_space::room() == 0)
      fail({Failure::Kind::resource, "out of memory: the limit on the address space (ulimit -v, -d) is reached"});
    if (state_.failed() && ranks().size() == 1) wait();  // No other rank depends on the rest of the graph.
  }
  if (!executor_->accepts(body, arguments_)) call_workers();
  executor_->submit(priority, body, arguments_);
}

void Graph::broadcast(Priority priority, const Patch& window, std::span<const int> readers) {
  if (readers.size() <= BroadcastTree::narrowest) return;
  const BroadcastTree tree(window.owner(), readers, window.tile->bytes());
  if (!tree.has_relays() || std::ranges::none_of(tree.ranks(), [this](int rank) { return involves(rank); })) return;
  if (!dry_run_ && !starpu_) call_workers();
  executor_->broadcast(priority, window, tree);
}

void Graph::next_stage(std::string name) {
  executor_->next_stage(name);
  stages_.push_back(std::move(name));
  state_.next_stage();
}

// Even after a failure, so that a request to cancel is not left over for the next call.
void Graph::poll() {
  try {
    const std::size_t stage = state_.pending() > 0 ? state_.running_stage.load() : state_.stage();
    monitor_.poll(stages_.size() > 1 ? stages_[stage] : std::string_view());
  } catch (...) {
    fail(Failure::current());
  }
}

void Graph::wait() {
  executor_->drain(true);
  poll();
  if (state_.recording) state_.recording->drained();
  state_.abandoned = false;
  reduce_error(ranks(), state_.failure());
  for (const auto& pending : collectives_) {
    if (const auto collective = pending.lock()) collective->run(ranks());
  }
  collectives_.clear();
}

void Graph::describe(Report& report) const {
  std::array<Index, 6> sums{state_.cpu_tasks,  state_.cuda_tasks,        state_.messages,
                            state_.bytes_sent, state_.used_tf32 ? 1 : 0, static_cast<Index>(context_->budget().peak())};
  ranks().sum(sums);
  report.cpu_tasks = sums[0];
  report.cuda_tasks = sums[1];
  report.messages = sums[2];
  report.bytes_sent = sums[3];
  report.tf32 = sums[4] > 0;
  report.memory = sums[5];
  report.schedule = schedule_used_;
}

}  // namespace tegula::detail
