// What a `Context` stands for: its ranks, and its share of this process's engine.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include <tegula/context.hpp>

#include "runtime/comm/communicator.hpp"
#include "runtime/context/cores.hpp"
#include "runtime/context/fork.hpp"
#include "runtime/device/gpus.hpp"
#include "runtime/executors/engine.hpp"
#include "runtime/executors/planner.hpp"
#include "runtime/graph/trace.hpp"
#include "runtime/memory/budget.hpp"

namespace tegula::detail {

class ContextImpl {
 public:
  /// Collective. `packed_vector_bytes` is that of this rank's kernels: see `Totals`.
  ContextImpl(std::unique_ptr<Communicator> ranks, const ContextOptions& options, Index packed_vector_bytes);
  /// A context for a dry run, of `options.ranks` ranks. It has no engine, and its collectives leave their values as
  /// they are.
  ContextImpl(const PlanOptions& options, Index packed_vector_bytes);

  [[nodiscard]] Communicator& ranks() const { return *ranks_; }
  [[nodiscard]] Engine& engine() const { return *engine_; }

  /// Null unless this is a dry run.
  [[nodiscard]] Planner* planner() const { return planner_.get(); }
  /// Whether this process walks the graph for every rank: there is only one, or a dry run follows them all.
  [[nodiscard]] bool stands_for_all() const { return stands_for_all_; }

  /// Null unless one is kept.
  [[nodiscard]] Trace* trace() const { return trace_.get(); }

  struct Reporting {
    std::function<void(const Progress&)> callback;
    double interval = 0;
  };
  [[nodiscard]] const Reporting& progress() const { return progress_; }

  /// A call is cancelled once there have been more requests than had been heeded when it began.
  std::atomic<unsigned> cancels = 0;
  std::atomic<unsigned> cancels_heeded = 0;

  /// Never empty: some work can run nowhere else.
  [[nodiscard]] const std::vector<int>& cpu_workers() const { return cpu_workers_; }
  /// Whether the cores also take work that a GPU could do.
  [[nodiscard]] bool computes_on_cpus() const { return cores_.computes; }
  [[nodiscard]] const std::vector<int>& gpu_ids() const { return gpus_.ids; }
  /// Of this rank, in a dry run too.
  [[nodiscard]] int gpu_count() const {
    return planner_ ? static_cast<int>(totals_.gpus) / ranks_->size() : static_cast<int>(gpus_.ids.size());
  }
  [[nodiscard]] const std::string& cpus_reason() const { return cores_.reason; }
  [[nodiscard]] const std::string& gpus_reason() const { return gpus_.reason; }
  /// Whether its tiles may be in device memory, which this forked child does not have.
  [[nodiscard]] bool lost_its_gpus() const { return uses_cuda_ && is_forked(); }
  /// The bytes of tiles that a device can take now.
  [[nodiscard]] std::size_t room_on(int device) const;

  /// Moves the calling CPU worker to its place in this context.
  void place_worker(int worker) const;

  /// The same on every rank, so that choices can depend on them.
  struct Totals {
    Index cpus = 0;
    Index gpus = 0;
    Index memory = 0;
    Index device_memory = 0;  ///< The least that any GPU has for tiles, or the largest `Index`.
    /// The format of a packed panel; zero unless the cores of all ranks have the same.
    Index packed_vector_bytes = 0;
    double network = 0;  ///< Bytes a second between nodes; zero on one node.
  };
  [[nodiscard]] const Totals& totals() const { return totals_; }

  /// Has the budget promise some memory. Throws `ResourceError`, and promises nothing, if it does not fit.
  /// `ranks` is how many ask for about as much at once.
  void reserve(std::size_t bytes, int ranks);
  [[nodiscard]] Budget& budget() const { return *budget_; }
  /// What the rank's GPUs can hold of matrices that are made there. The rest is promised memory on the host.
  [[nodiscard]] Budget& device_budget() const { return *device_budget_; }
  [[nodiscard]] bool has_address_limit() const { return has_address_limit_; }

  /// For tests. Deals tasks to cores and GPUs in turn, whatever they cost, so that small problems cross every boundary.
  bool alternate_devices = false;
  /// For the simulated devices' counts. Tasks run where and when they would, but bodies on cores are skipped, and
  /// results have the values of a dry run.
  bool skips_arithmetic = false;
  /// See `runtime/comm/message_check.hpp`. It must be the same on all ranks.
#ifdef NDEBUG
  bool checks_messages = false;
#else
  bool checks_messages = true;
#endif

 private:
  /// The bytes of tiles that fit into some memory of a device.
  [[nodiscard]] std::size_t share_of(std::size_t available, std::size_t total) const;
  void take_workers(const ContextOptions& options, const CoreFacts& facts, Sharing same_gpus);
  /// Collective. `forced` is the value of `TEGULA_TRANSPORT`.
  void choose_transport(std::string_view forced);

  std::shared_ptr<Engine> engine_;
  std::unique_ptr<Communicator> ranks_;
  std::vector<int> cpu_workers_;
  CoreChoice cores_;
  GpuChoice gpus_;
  bool uses_cuda_ = false;
  int ranks_on_node_ = 1;
  int ranks_per_gpu_ = 1;
  std::size_t device_memory_ = 0;
  bool has_address_limit_ = false;
  std::shared_ptr<Budget> budget_;
  std::shared_ptr<Budget> device_budget_ = Budget::open(0);
  Totals totals_;
  bool stands_for_all_;
  Reporting progress_;
  std::unique_ptr<Trace> trace_;
  std::unique_ptr<Planner> planner_;
};

}  // namespace tegula::detail
