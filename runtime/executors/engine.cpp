#include "runtime/executors/engine.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <starpu.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <future>
#include <tuple>

#include <tegula/error.hpp>

#include "runtime/context/blas_threads.hpp"
#include "runtime/context/environment.hpp"
#include "runtime/context/floating_point.hpp"
#include "runtime/context/fork.hpp"
#include "runtime/device/devices.hpp"
#include "runtime/device/transfers.hpp"
#include "runtime/executors/bus_model.hpp"
#include "runtime/memory/address_space.hpp"
#include "runtime/memory/pool.hpp"

namespace tegula::detail {
namespace {

/// The engine is not shut down at exit: CUDA may be gone by then, and sleeping threads do no harm.
std::shared_ptr<Engine>& the_engine() {
  static auto* const forever = new std::shared_ptr<Engine>;
  return *forever;
}

std::vector<int> workers_of(starpu_worker_archtype type) {
  std::vector<int> ids(static_cast<std::size_t>(starpu_worker_get_count_by_type(type)));
  starpu_worker_get_ids_by_type(type, ids.data(), static_cast<unsigned>(ids.size()));
  return ids;
}

starpu_conf configuration(int cpu_workers, const std::vector<int>& gpu_ids) {
  starpu_conf conf;
  starpu_conf_init(&conf);
  starpu_conf_noworker(&conf);
  conf.precedence_over_environment_variables = 1;
  conf.catch_signals = 0;
  conf.bus_calibrate = 0;
  conf.reserve_ncpus = 0;
  conf.ncpus = std::min(cpu_workers, STARPU_MAXCPUS);
  conf.ncuda = static_cast<int>(gpu_ids.size());
  conf.use_explicit_workers_cuda_gpuid = 1;
  std::ranges::copy(gpu_ids, conf.workers_cuda_gpuid);
  // Cores alone need only priorities. With GPUs, a task's tiles must set out for its device before its turn comes.
  if (conf.sched_policy_name == nullptr) conf.sched_policy_name = gpu_ids.empty() ? "prio" : "dmdas";
  return conf;
}

/// Leaves the calling thread only the signals of its own faults, for which the host may have handlers.
void block_signals() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

/// Under a limit on the address space, refuses workers that it has no room for. The calling thread computes too.
void make_room_for(int workers) {
  const std::size_t room = address_space::room();
  if (room == SIZE_MAX) return;
  if (const std::size_t needed = static_cast<std::size_t>(workers + 1) * address_space::per_thread(); needed > room) {
    throw ResourceError(fmt::format(
        "Context: out of memory: {} worker{} {} MB of address space, and the limit on it (ulimit -v, -d) leaves {}",
        workers, workers == 1 ? " needs" : "s need", needed / 1'000'000, room / 1'000'000));
  }
  reserve_blas_buffers(workers + 1);
}

}  // namespace

std::shared_ptr<Engine> Engine::obtain(int cpu_workers, const std::vector<int>& gpu_ids,
                                       const machine::Processors& processors) {
  std::shared_ptr<Engine>& engine = the_engine();
  if (is_forked()) return engine;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  watch_for_forks();

  if (engine) {
    const bool suffices = std::ssize(engine->cpu_workers()) >= std::min(cpu_workers, STARPU_MAXCPUS) &&
                          std::ranges::all_of(gpu_ids, [&](int id) { return engine->device(id) != nullptr; });
    if (suffices || engine.use_count() > 1) return engine;
    engine.reset();
  }
  engine = std::make_shared<Engine>(cpu_workers, gpu_ids, processors);
  return engine;
}

std::string Engine::version() {
  return fmt::format("{}.{}.{}", STARPU_MAJOR_VERSION, STARPU_MINOR_VERSION, STARPU_RELEASE_VERSION);
}

// On a thread of its own, whose state the new ones inherit, while the caller's keeps its own and its current device.
void Engine::start_threads(const machine::Processors& processors, const std::function<void()>& start) {
  std::async(std::launch::async, [&] {
    const DefaultFloatingPoint modes;
    block_signals();
    machine::run_on(processors);
    start();
  }).get();
}

Engine::Engine(int cpu_workers, const std::vector<int>& gpu_ids, const machine::Processors& processors) {
  if (starpu_is_initialized() != 0) throw ResourceError("Context: the program has started StarPU itself");
  for (const int id : gpu_ids) {
    if (id >= STARPU_MAXCUDADEVS) {
      throw ResourceError(
          fmt::format("Context: StarPU was built for {} GPUs, so GPU {} is out of reach; reorder them "
                      "with CUDA_VISIBLE_DEVICES",
                      STARPU_MAXCUDADEVS, id));
    }
  }
  make_room_for(std::min(cpu_workers, STARPU_MAXCPUS));
  // StarPU counts the devices, which loads CUDA's driver. The caller may hold the loader's lock, so it does that first.
  std::ignore = devices::count();
  start_threads(processors, [&] { start(cpu_workers, gpu_ids); });
  // Any core takes any task, so no place is nearer to a tile than another, and all the memory channels should serve.
  if (const std::vector<int> nodes = machine::topology().nodes_of(processors); nodes.size() > 1)
    Pool::of(devices::host).interleave_over(nodes);
}

void Engine::start(int cpu_workers, const std::vector<int>& gpu_ids) {
  const BusModel bus;
  const ScopedEnvironment settings({{"STARPU_SILENT", "1", true},
                                    {"STARPU_PERF_MODEL_DIR", bus.folder()},
                                    {"STARPU_HOSTNAME", std::string(BusModel::host_name)},
                                    {"STARPU_HWLOC_INPUT", bus.topology()},
                                    {"STARPU_WORKERS_NOBIND", "1"},         // Each context places its own workers.
                                    {"STARPU_MINIMUM_CLEAN_BUFFERS", "0"},  // Or it writes back unfinished tiles.
                                    {"STARPU_USE_NUMA", "0"},
                                    {"STARPU_NWORKER_PER_CUDA", "2"}});
  starpu_conf conf = configuration(cpu_workers, gpu_ids);
  if (const int status = starpu_init(&conf); status != 0) {
    throw ResourceError(fmt::format("Context: StarPU could not start: {}", std::strerror(-status)));
  }

  cpu_workers_ = workers_of(STARPU_CPU_WORKER);
  const std::vector<int> streams = workers_of(STARPU_CUDA_WORKER);
  for (std::size_t i = 0; i + 1 < streams.size(); i += 2) {
    devices_.push_back({starpu_worker_get_devid(streams[i]), streams[i], streams[i + 1]});
  }
  gpus_.resize(starpu_worker_get_count());
  demand_.resize(starpu_worker_get_count());

  const auto hook = [](void* engine) {
    static_cast<Engine*>(engine)->idle();
    return 1U;
  };
  idle_hook_ = starpu_idle_hook_register(hook, this);
  // The threads that drive GPUs spin too, and never call that hook.
  const auto yield_if_driver = [](void*) {
    const int worker = starpu_worker_get_id();
    if (worker >= 0 && starpu_worker_get_type(worker) == STARPU_CUDA_WORKER) sched_yield();
    return 1U;
  };
  if (!devices_.empty()) driver_hook_ = starpu_progression_hook_register(yield_if_driver, nullptr);
  starpu_pause();
}

Engine::~Engine() {
  free_caches();
  std::async(std::launch::async, [this] {
    starpu_idle_hook_deregister(idle_hook_);
    if (driver_hook_ >= 0) starpu_progression_hook_deregister(driver_hook_);
    starpu_resume();
    starpu_shutdown();
  }).wait();
}

const Engine::Device* Engine::device(int id) const {
  const auto found = std::ranges::find(devices_, id, &Device::id);
  return found == devices_.end() ? nullptr : &*found;
}

#ifdef TEGULA_CUDA
Gpu& Engine::local_gpu() {
  const int worker = starpu_worker_get_id();
  auto& gpu = gpus_[static_cast<std::size_t>(worker)];
  if (!gpu) {
    const int id = starpu_worker_get_devid(worker);
    auto made = std::make_shared<Gpu>(starpu_cuda_get_local_stream(), limits_of(id));
    if (worker == device(id)->panel_worker) made->take_priority();
    gpu = std::move(made);
  }
  return *gpu;
}

std::shared_ptr<Gpu> Engine::lend_gpu(int device, Stream stream) {
  const std::scoped_lock lock(mutex_);
  const auto [first, end] = to_lend_.equal_range(device);
  auto found = std::find_if(first, end, [](const auto& entry) { return entry.second.use_count() == 1; });
  if (found == end) found = to_lend_.emplace(device, std::make_shared<Gpu>(stream, limits_of(device)));
  found->second->set_stream(stream);
  return found->second;
}
#else
// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
std::shared_ptr<Gpu> Engine::lend_gpu(int /*device*/, Stream /*stream*/) { throw ResourceError(devices::obstacle()); }
#endif

void Engine::free_caches() {
  Pool::of(devices::host).free_cache();
  if (devices_.empty() || is_forked()) return;
  const std::scoped_lock lock(mutex_);
  const auto free_on_devices = [this] {
    for (const Device& device : devices_) {
      devices::select(device.id);
      Pool::of(device.id).free_cache();
      std::erase_if(to_lend_,
                    [&](const auto& entry) { return entry.first == device.id && entry.second.use_count() == 1; });
      if (awake_ > 0) continue;  // Another thread's tasks may be using the rest.
      for (const int worker : {device.panel_worker, device.update_worker})
        gpus_[static_cast<std::size_t>(worker)].reset();
    }
    if (awake_ == 0) devices::free_ring();
  };
  std::async(std::launch::async, free_on_devices).get();  // The caller's thread keeps its device.
}

// StarPU's idle workers spin. One that a graph wants lets the submitting thread have its core; the others
// sleep.
void Engine::idle() {
  const auto worker = static_cast<std::size_t>(starpu_worker_get_id());
  if (std::unique_lock lock(mutex_, std::try_to_lock); lock) {
    demand_changed_.wait(lock, [&] { return awake_ == 0 || demand_[worker] > 0; });
  }
  sched_yield();
}

Engine::Awake::Awake(Engine& engine, std::vector<int> workers) : engine_(engine), workers_(std::move(workers)) {
  const std::scoped_lock lock(engine_.mutex_);
  for (const int worker : workers_) ++engine_.demand_[static_cast<std::size_t>(worker)];
  if (engine_.awake_++ == 0) starpu_resume();
  engine_.demand_changed_.notify_all();
}

Engine::Awake::~Awake() {
  const std::scoped_lock lock(engine_.mutex_);
  for (const int worker : workers_) --engine_.demand_[static_cast<std::size_t>(worker)];
  if (--engine_.awake_ == 0) {
    starpu_pause();
    engine_.demand_changed_.notify_all();
  }
}

}  // namespace tegula::detail
