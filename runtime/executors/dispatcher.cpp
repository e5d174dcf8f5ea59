#include "runtime/executors/dispatcher.hpp"

#include <starpu.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "runtime/context/blas_threads.hpp"
#include "runtime/context/fork.hpp"
#include "runtime/digest.hpp"
#include "runtime/executors/costs.hpp"
#include "runtime/memory/pool.hpp"
#include "runtime/memory/replica.hpp"

namespace tegula::detail {

struct Dispatcher::Job {
  /// A window of the tile with StarPU's buffer number `buffer`.
  struct Slice {
    unsigned buffer;
    Index row, col, rows, cols;
  };

  const ContextImpl& context;
  GraphState& state;
  std::unique_ptr<Body> body;
  Index weight;
  double bytes_touched;
  std::size_t stage = state.stage();
  std::vector<Slice> slices{};
  std::size_t bytes_held = 0;
  Clock::time_point begun{};  ///< Only for a trace.
  int stream = -1;            ///< The worker, if it is a GPU's.

  [[nodiscard]] double time_on(const costs::Device& device) const {
    return device.time(body->traits.flops, body->traits.panel, bytes_touched);
  }

  void run(void** buffers, bool on_gpu) noexcept;
  void record(Recording& recording, starpu_task* task) const;
  static starpu_codelet& codelet();
};

void Dispatcher::Job::record(Recording& recording, starpu_task* task) const {
  std::vector<Recording::Use> uses;
  uses.reserve(STARPU_TASK_GET_NBUFFERS(task));
  for (unsigned k = 0; k < STARPU_TASK_GET_NBUFFERS(task); ++k)
    uses.push_back(
        {&on_host(STARPU_TASK_GET_HANDLE(task, k)).readiness, (STARPU_TASK_GET_MODE(task, k) & STARPU_W) != 0});
  recording.task(body->traits.name, starpu_worker_get_id(), body->traits.flops, begun, uses);
}

void Dispatcher::Job::run(void** buffers, bool on_gpu) noexcept {
  if (state.failed() || state.abandoned) return;
  // A busy core's scheduler may take milliseconds to run the thread that sends what the last task has written.
  if (!on_gpu && state.nudged()) std::this_thread::yield();
  try {
    if (state.recording) begun = Clock::now();
    starpu_task* task = starpu_task_get_current();
    std::vector<Block<std::byte>> blocks;
    blocks.reserve(slices.size());
    for (const auto& [buffer, row, col, rows, cols] : slices) {
      if (is_lost(STARPU_TASK_GET_HANDLE(task, buffer))) lost_tile().raise();
      const auto& tile = *static_cast<const Replica*>(buffers[buffer]);
      const Index offset = (row + (col * tile.ld)) * static_cast<Index>(tile.element);
      blocks.push_back({static_cast<std::byte*>(tile.data) + offset, rows, cols, tile.ld});
    }
#ifdef TEGULA_CUDA
    if (on_gpu) {
      Gpu& gpu = context.engine().local_gpu();
      try {
        body->run(&gpu, blocks);
      } catch (...) {  // What it has queued must be waited for all the same.
        state.fail(Failure::current());
      }
      gpu.precede(starpu_cuda_get_local_stream());
      if (gpu.take_tf32_note()) state.used_tf32 = true;
      ++state.cuda_tasks;
      stream = starpu_worker_get_id();
      return;
    }
#endif
    SerialBlas::on_worker();
    context.place_worker(starpu_worker_get_id());
    if (!context.skips_arithmetic) body->run(nullptr, blocks);
    ++state.cpu_tasks;
    if (state.recording) record(*state.recording, task);
  } catch (...) {
    state.fail(Failure::current());
  }
}

/// One StarPU codelet serves all of ours: the job carries the body, and the task's workers say where it may run.
starpu_codelet& Dispatcher::Job::codelet() {
  static starpu_perfmodel model = [] {
    starpu_perfmodel made{};
    made.type = STARPU_PER_ARCH;
    made.symbol = "tegula";
    made.arch_cost_function = [](starpu_task* task, starpu_perfmodel_arch* arch, unsigned) {
      const bool on_gpu = arch->devices[0].type == STARPU_CUDA_WORKER;
      return static_cast<const Job*>(task->cl_arg)->time_on(on_gpu ? costs::gpu : costs::core);
    };
    return made;
  }();
  static starpu_codelet shared = [] {
    starpu_codelet made{};
    made.cpu_funcs[0] = [](void** buffers, void* job) { static_cast<Job*>(job)->run(buffers, false); };
    made.cuda_funcs[0] = [](void** buffers, void* job) { static_cast<Job*>(job)->run(buffers, true); };
    made.cuda_flags[0] = STARPU_CUDA_ASYNC;
    made.nbuffers = STARPU_VARIABLE_NBUFFERS;
    made.model = &model;
    return made;
  }();
  return shared;
}

void Dispatcher::Workers::add(int worker) {
  bits.resize((starpu_worker_get_count() + 31) / 32);
  bits[static_cast<std::size_t>(worker) / 32] |= 1U << (static_cast<unsigned>(worker) % 32);
}

Dispatcher::Dispatcher(const ContextImpl& context, GraphState& state)
    : context_(context), state_(state), computes_on_cpus_(context.computes_on_cpus()), placement_(context.gpu_ids()) {
  for (const int worker : context.cpu_workers()) cpus_.add(worker);

  std::size_t room = SIZE_MAX;
  for (const int id : context.gpu_ids()) {
    const Engine::Device& device = *context.engine().device(id);
    auto& [updates, panels] = gpus_.emplace_back();
    updates.add(device.update_worker);
    panels.add(device.panel_worker);
    const std::size_t cap = context.room_on(id);
    Pool::of(id).set_cap(cap);
    room = std::min(room, cap - std::min(cap, Pool::of(id).resident()));
  }
  // StarPU waits for ever for a task that does not fit. Each of a device's two workers may hold the tiles of two tasks.
  if (!context.gpu_ids().empty()) largest_gpu_task_ = room / 4;
}

// A call starts on the cores, and stays there while its tiles are on the host and its tasks are short, or only read
// matrices. So a small problem never crosses the bus, and a large one is checked before it does, which lets its first
// steps overlap the upload.
bool Dispatcher::suits_cores(const Job& job, const Arguments& arguments) {
  if (!computes_on_cpus_ || job.body->traits.on_device) return false;
  if (context_.alternate_devices) return scramble(turn_++) % 2 == 0;
  const auto is_on_host = [](const Argument& a) { return a.patch->tile->affinity().device == devices::host; };
  const auto writes_matrix = [](const Argument& a) {
    return a.access != Access::read && a.patch->tile->affinity().dealt != Affinity::none;
  };
  const bool only_looks = job.body->traits.flops == 0 && std::ranges::none_of(arguments, writes_matrix);
  computes_on_cpus_ = std::ranges::all_of(arguments, is_on_host) &&
                      (only_looks || job.time_on(costs::core) <= costs::longest_core_task);
  return computes_on_cpus_;
}

Dispatcher::Workers& Dispatcher::eligible(const Job& job, const Arguments& arguments, bool critical) {
  if (gpus_.empty()) return cpus_;
  const Body::Traits& traits = job.body->traits;
  if (!traits.has_cuda || job.bytes_held > largest_gpu_task_ || state_.failed() || suits_cores(job, arguments)) {
    placement_.note(arguments, devices::host);
    return cpus_;
  }
  const std::size_t gpu = placement_.choose(arguments, traits.flops);
  placement_.note(arguments, context_.gpu_ids()[gpu]);
  return gpus_[gpu].at(traits.panel || critical ? 1 : 0);
}

void Dispatcher::submit(Priority priority, std::unique_ptr<Body> body, const Arguments& arguments, Index weight) {
  auto job = std::make_unique<Job>(Job{context_, state_, std::move(body), weight, bytes_touched(arguments)});

  // A tile is named once, however many windows it has here. Its entries are fetched unless it has none yet, or one
  // window replaces them all.
  std::vector<Tile*> tiles;
  std::vector<int> modes;
  for (const auto& [patch, access] : arguments) {
    Tile& tile = *patch->tile;
    const auto buffer = static_cast<std::size_t>(std::ranges::find(tiles, &tile) - tiles.begin());
    if (buffer == tiles.size()) {
      tiles.push_back(&tile);
      modes.push_back(STARPU_NONE);
      job->bytes_held += Pool::size_class(tile.bytes());
    }
    if (access != Access::read) modes[buffer] |= STARPU_W;
    if (tile.defined() && (access != Access::write || !patch->whole())) modes[buffer] |= STARPU_R;
    job->slices.push_back({static_cast<unsigned>(buffer), patch->row, patch->col, patch->rows, patch->cols});
  }

  starpu_task* task = starpu_task_create();
  task->cl = &Job::codelet();
  task->name = job->body->traits.name;
  task->priority = priority.in_stage(job->stage);
  task->nbuffers = static_cast<int>(tiles.size());
  if (tiles.size() > STARPU_NMAXBUFS) {  // StarPU frees these.
    task->dyn_handles = static_cast<starpu_data_handle_t*>(std::calloc(tiles.size(), sizeof(starpu_data_handle_t)));
    task->dyn_modes = static_cast<starpu_data_access_mode*>(std::calloc(tiles.size(), sizeof(starpu_data_access_mode)));
  }
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    if ((modes[i] & STARPU_W) != 0) tiles[i]->define(context_.budget(), state_.failed());
    STARPU_TASK_SET_HANDLE(task, tiles[i]->handle(), i);
    STARPU_TASK_SET_MODE(task, static_cast<starpu_data_access_mode>(modes[i]), static_cast<int>(i));
  }
  Workers& workers = eligible(*job, arguments, priority.critical);
  task->workerids = workers.bits.data();
  task->workerids_len = static_cast<unsigned>(workers.bits.size());
  task->cl_arg = task->callback_arg = job.release();
  task->callback_func = [](void* finished) {
    std::unique_ptr<Job> owner(static_cast<Job*>(finished));
    GraphState& state = owner->state;
    const Index done = owner->weight;
    const std::size_t stage = owner->stage;
    const Body::Traits& traits = owner->body->traits;
    state.flops += traits.flops;
    if (state.recording && owner->stream >= 0)
      state.recording->task(traits.name, owner->stream, traits.flops, owner->begun);
    if (owner->context.ranks().size() > 1 && starpu_task_nready() == 1) state.nudge();  // The next awaits a message.
    owner.reset();  // The codelet may hold what the submitter is about to destroy.
    state.end(done, stage);
  };

  state_.begin(weight);
  const int status = starpu_task_submit(task);
  STARPU_CHECK_RETURN_VALUE(status, "starpu_task_submit");  // Every task has a worker, so this cannot happen.
}

bool Dispatcher::inside_task() { return !is_forked() && starpu_is_initialized() != 0 && starpu_worker_get_id() >= 0; }

bool Dispatcher::is_idle() { return starpu_task_nready() == 0; }

}  // namespace tegula::detail
