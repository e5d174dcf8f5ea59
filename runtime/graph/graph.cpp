#include "runtime/graph/graph.hpp"

#include <algorithm>
#include <thread>

#include <tegula/error.hpp>

#include "runtime/context/fork.hpp"
#include "runtime/graph/submission_window.hpp"
#include "runtime/memory/address_space.hpp"

namespace tegula::detail {
namespace {

// The submitting thread may share its core with a worker, which loses some 15 µs whenever it wakes. So while they have
// work it sleeps between polls of MPI: briefly after anything has moved, then ever longer. Less so beside several
// workers, of which only the last to run out of tasks wakes it. With no message under way it wakes only to see whether
// it has been cancelled.
constexpr std::chrono::microseconds shortest_nap{16};
constexpr std::chrono::microseconds longest_nap{256};
constexpr std::chrono::microseconds longest_nap_beside_one{1024};
constexpr std::chrono::milliseconds long_sleep{20};
constexpr Index tasks_per_poll = 64;

std::shared_ptr<ContextImpl> usable(std::shared_ptr<ContextImpl> context) {
  if (context->lost_its_gpus())
    throw ResourceError("CUDA does not survive a fork, so the child must make its own context");
  if (Dispatcher::inside_task()) throw InvalidArgument("Tegula cannot be called from a generator");
  if (ProgressMonitor::inside_callback()) throw InvalidArgument("Tegula cannot be called from a progress callback");
  return context;
}

}  // namespace

Graph::Graph(std::shared_ptr<ContextImpl> context, std::string_view routine, bool small)
    : context_(usable(std::move(context))),
      permit_(context_->ranks().enter()),
      routine_(routine),
      rank_(context_->ranks().rank()),
      planner_(context_->planner()),
      monitor_(*context_, routine, state_) {
  if (is_dry_run()) return;
  serial_blas_.emplace();
  if (!is_forked()) {
    const bool has_devices = !context_->engine().devices().empty();
    if (has_devices) current_device_.emplace();
    if (has_devices || !small) call_workers();
  }
  if (context_->trace() != nullptr) state_.recording.emplace(*context_->trace());
  context_->budget().start_peak();
}

Graph::~Graph() {
  // Only an `Error` is thrown on every rank. After anything else, the others would wait for this one for ever.
  if (std::uncaught_exceptions() > exceptions_before_ && live_errors() <= errors_before_)
    ranks().abort("out of memory for the records of a call");
  drain_to(0, false);
  for (const auto& copied : copied_) {
    if (const auto tile = copied.lock()) forget_copies(*tile);
  }
  return_borrowed();
  if (state_.recording)
    state_.recording->close(routine_, stages_, stage_ends(), ranks().size() == 1 && state_.cuda_tasks == 0);
}

void Graph::return_borrowed() {
  for (const auto& tile : borrowed_) tile->give_back();
  borrowed_.clear();
}

void Graph::call_workers() {
  awake_.emplace(context_->engine(), context_->cpu_workers());
  dispatcher_.emplace(*context_, state_);
}

// After a failure other ranks still wait for tiles, and only the workers' tasks leave tiles without memory fit to send.
bool Graph::needs_workers() {
  if (is_dry_run() || ranks().size() == 1) return false;
  const auto is_own = [this](const auto& argument) { return argument.patch->owner() == rank_; };
  if (std::ranges::none_of(arguments_, is_own)) return false;
  return !std::ranges::all_of(arguments_, is_own) || !allocate();
}

std::optional<Index> Graph::gather() {
  if (state_.pending() > submission_window::most) drain_to(submission_window::most * 3 / 4);
  if (++submitted_ % tasks_per_poll == 0 || state_.take_nudge()) {
    context_->ranks().progress();
    poll();
  }
  if (state_.recording) state_.recording->queueing();

  const int runner = runner_of(arguments_);
  Index weight = submission_window::weight_of_task(std::ssize(context_->cpu_workers()), !context_->gpu_ids().empty());
  for (const auto& [patch, access] : arguments_) {
    const std::shared_ptr<Tile>& tile = patch->tile;
    if (access != Access::read) {
      if (tile->owner() != runner) throw Error("internal error: a task writes tiles of several ranks");
      forget_copies(*tile);
    }
    if (tile->owner() == rank_) {
      use(tile);
      if (runner != rank_ && std::ranges::count(tile->holders(), runner) == 0) send(tile, runner);
    } else if (runner == rank_ && !tile->defined()) {
      receive(tile);
      const Budget& budget = context_->budget();
      weight += submission_window::weight_of_buffer(tile->bytes(), budget.promised() + borrowed_bytes_, budget.cap());
    }
  }
  return runner == rank_ ? std::optional(std::min(weight, submission_window::heaviest_task)) : std::nullopt;
}

void Graph::take_here(const Body& body) {
  if (++submitted_ % tasks_per_poll == 0) poll();
  if (is_dry_run()) {
    if (state_.failed()) reduce_error(ranks(), state_.failure());  // No other rank is waiting.
    const double flops = planner_->submit(body.traits, arguments_, [this](const auto& tile) { note_copied(tile); });
    state_.flops.store(state_.flops + flops, std::memory_order_relaxed);
    return;
  }
  if (runner_of(arguments_) != rank_ || !allocate()) return;
  try {
    run(body);
  } catch (...) {
    state_.fail(Failure::current());
  }
}

bool Graph::allocate() {
  if (state_.failed()) return false;
  try {
    for (const auto& argument : arguments_) argument.patch->tile->allocate(context_->budget());
  } catch (...) {
    state_.fail(Failure::current());
  }
  return !state_.failed();
}

void Graph::run(const Body& body) {
  blocks_.clear();
  for (const auto& [patch, access] : arguments_) {
    const Block<std::byte> tile = patch->tile->at_hand();
    const Index offset = (patch->row + (patch->col * tile.ld)) * static_cast<Index>(patch->tile->element());
    blocks_.push_back({tile.data + offset, patch->rows, patch->cols, tile.ld});
  }
  if (state_.abandoned) return;
  const Clock::time_point begin = state_.recording ? Clock::now() : Clock::time_point();
  body.run(nullptr, blocks_);
  if (state_.recording) state_.recording->task(body.traits.name, Trace::caller, body.traits.flops, begin);
  ++state_.cpu_tasks;
  state_.flops += body.traits.flops;
}

void Graph::use(const std::shared_ptr<Tile>& tile) {
  if (!tile->has_origin() || !borrowed_.insert(tile).second) return;
  tile->borrow(context_->budget());
  borrowed_bytes_ += tile->bytes();
}

// Most of them are workspace, and gone long before the graph ends.
void Graph::note_copied(const std::shared_ptr<Tile>& tile) {
  if (copied_.size() == copied_.capacity()) {
    std::erase_if(copied_, [](const auto& copied) { return copied.expired(); });
    copied_.reserve(2 * copied_.size());
  }
  copied_.push_back(tile);
}

void Graph::send(const std::shared_ptr<Tile>& tile, int to) {
  if (tile->holders().empty()) note_copied(tile);
  tile->holders().push_back(to);
  ++messages_;
  bytes_sent_ += static_cast<Index>(tile->bytes());
  context_->ranks().send(*tile, to, state_);
}

void Graph::receive(const std::shared_ptr<Tile>& tile) {
  note_copied(tile);
  tile->define(context_->budget(), state_.failed());
  context_->ranks().receive(*tile, tile->owner(), state_);
}

void Graph::forget_copies(Tile& tile) const {
  if (is_dry_run()) {
    Planner::forget_copies(tile);
  } else if (tile.owner() != rank_) {
    tile.drop();
  } else if (!tile.holders().empty()) {
    tile.holders().clear();
  }
}

void Graph::next_stage(std::string name) {
  if (is_dry_run()) planner_->next_stage(name);
  stages_.push_back(std::move(name));
  state_.next_stage();
}

// Even after a failure, so that a request to cancel is not left over for the next call.
void Graph::look() {
  try {
    const std::size_t stage = state_.pending() > 0 ? state_.running_stage.load() : state_.stage();
    monitor_.poll(stages_.size() > 1 ? stages_[stage] : std::string_view());
  } catch (...) {
    state_.fail(Failure::current());
  }
}

void Graph::poll() {
  look();
  if (context_->has_address_limit() && address_space::room() == 0)
    state_.fail({Failure::Kind::resource, "out of memory: the limit on the address space (ulimit -v, -d) is reached"});
  if (state_.failed() && ranks().size() == 1) wait();  // No other rank depends on the rest of the graph.
}

void Graph::drain_to(Index weight, bool watched) {
  if (!dispatcher_) return;
  const bool beside_one = context_->cpu_workers().size() == 1 && context_->gpu_ids().empty();
  const auto longest = beside_one ? longest_nap_beside_one : longest_nap;
  for (auto nap = shortest_nap;;) {
    if (watched) look();
    const bool nudged = state_.take_nudge();
    const Traffic traffic = state_.pending() > weight ? context_->ranks().progress() : Traffic::none;
    nap = traffic == Traffic::waiting && !nudged ? std::min(4 * nap, longest) : shortest_nap;
    if (traffic == Traffic::moving) continue;
    if (traffic == Traffic::waiting && Dispatcher::is_idle()) {
      std::this_thread::yield();
      nap = shortest_nap;
      continue;
    }
    if (state_.wait_until_at_most(weight, traffic == Traffic::none ? long_sleep : nap)) return;
  }
}

void Graph::wait() {
  drain_to(0);
  look();
  if (is_dry_run()) planner_->wait();
  if (state_.recording) state_.recording->drained();
  state_.abandoned = false;
  reduce_error(ranks(), state_.failure());
}

void Graph::count(Report& report) const {
  std::array<Index, 6> sums{state_.cpu_tasks, state_.cuda_tasks,        messages_,
                            bytes_sent_,      state_.used_tf32 ? 1 : 0, static_cast<Index>(context_->budget().peak())};
  ranks().sum(sums);
  report.cpu_tasks = sums[0];
  report.cuda_tasks = sums[1];
  report.messages = sums[2];
  report.bytes_sent = sums[3];
  report.tf32 = sums[4] > 0;
  report.memory = sums[5];
}

}  // namespace tegula::detail
