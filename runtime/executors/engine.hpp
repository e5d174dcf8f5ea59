// StarPU itself, of which a process has one. It starts with the first context, and sleeps between calls.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <tegula/view.hpp>

#include "runtime/context/machine.hpp"
#include "runtime/device/gpu.hpp"

namespace tegula::detail {

class Engine {
 public:
  /// Each device has two workers, so that panels run on a stream of their own beside the updates.
  struct Device {
    int id;
    int panel_worker;
    int update_worker;
  };

  /// An engine with these workers, which start on the processors. One that lacks any is replaced if nothing else holds
  /// it, and else has to do. A forked child gets its parent's, if there was one, and must not wake it.
  static std::shared_ptr<Engine> obtain(int cpu_workers, const std::vector<int>& gpu_ids,
                                        const machine::Processors& processors);

  static std::string version();

  /// The threads that `start` makes run on these processors, and take none of the host's signals.
  static void start_threads(const machine::Processors& processors, const std::function<void()>& start);

  Engine(int cpu_workers, const std::vector<int>& gpu_ids, const machine::Processors& processors);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  Engine(Engine&&) = delete;
  Engine& operator=(Engine&&) = delete;

  [[nodiscard]] const std::vector<int>& cpu_workers() const { return cpu_workers_; }
  [[nodiscard]] const std::vector<Device>& devices() const { return devices_; }
  [[nodiscard]] const Device* device(int id) const;

  /// The stream of the CUDA worker that calls this.
  Gpu& local_gpu();
  /// One on a stream of the caller's, for a thread on that device. Its scratch memory and cuBLAS serve the next call.
  std::shared_ptr<Gpu> lend_gpu(int device, Stream stream);

  void free_caches();

  /// Whether any call has its workers.
  [[nodiscard]] bool is_awake() {
    const std::scoped_lock lock(mutex_);
    return awake_ > 0;
  }

  /// Keeps the given CPU workers awake with the engine.
  class Awake {
   public:
    Awake(Engine& engine, std::vector<int> workers);
    ~Awake();
    Awake(const Awake&) = delete;
    Awake& operator=(const Awake&) = delete;
    Awake(Awake&&) = delete;
    Awake& operator=(Awake&&) = delete;

   private:
    Engine& engine_;
    std::vector<int> workers_;
  };

 private:
  void start(int cpu_workers, const std::vector<int>& gpu_ids);
  void idle();

  std::vector<int> cpu_workers_;
  std::vector<Device> devices_;
  std::vector<std::shared_ptr<Gpu>> gpus_;            ///< By worker.
  std::multimap<int, std::shared_ptr<Gpu>> to_lend_;  ///< By device. One that has another holder is lent.
  int idle_hook_ = -1;
  int driver_hook_ = -1;

  std::mutex mutex_;
  std::condition_variable demand_changed_;
  int awake_ = 0;
  std::vector<int> demand_;  ///< By worker: how many graphs want it.
};

}  // namespace tegula::detail
