#include "runtime/context/context_impl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include <tegula/error.hpp>

#include "runtime/context/control_group.hpp"
#include "runtime/context/environment.hpp"
#include "runtime/context/machine.hpp"
#include "runtime/device/devices.hpp"
#include "runtime/digest.hpp"
#include "runtime/graph/failure.hpp"
#include "runtime/memory/address_space.hpp"
#include "runtime/memory/pool.hpp"

namespace tegula::detail {
namespace {

void check_ids(const char* name, std::vector<int> ids, int count) {
  std::ranges::sort(ids);
  if (count < any_count) throw InvalidArgument(fmt::format("Context: {}s is {}", name, count));
  if (!ids.empty() && count != any_count && count != std::ssize(ids)) {
    throw InvalidArgument(fmt::format("Context: {0}s is {1}, but {0}_ids names {2}", name, count, ids.size()));
  }
  if (std::ranges::adjacent_find(ids) != ids.end() || (!ids.empty() && ids.front() < 0)) {
    throw InvalidArgument(fmt::format("Context: {}_ids must be distinct and not negative", name));
  }
}

void check_processors(const std::vector<int>& ids) {
  for (const int id : ids) {
    const auto has_it = [id](const auto& core) { return std::ranges::count(core, id) > 0; };
    if (std::ranges::none_of(machine::topology().cores, has_it)) {
      throw ResourceError(fmt::format("Context: there is no processor {} for this process", id));
    }
  }
}

void check_options(const ContextOptions& options) {
  check_ids("cpu", options.cpu_ids, options.cpus);
  check_ids("gpu", options.gpu_ids, options.gpus);
  check_processors(options.cpu_ids);
  if (!std::isgreaterequal(options.progress_seconds, 0.0))  // Unlike `>=`, it springs no trap of the host's.
    throw InvalidArgument(fmt::format("Context: progress_seconds is {}", options.progress_seconds));
}

std::string_view forced_transport() {
  const char* variable = std::getenv("TEGULA_TRANSPORT");
  const std::string_view name = variable == nullptr ? "" : variable;
  if (name.empty() || name == "starpu" || name == "direct") return name;
  throw InvalidArgument(fmt::format("Context: TEGULA_TRANSPORT is '{}', but must be starpu or direct", name));
}

std::map<int, std::string> lanes_of(const ContextImpl& context) {
  std::map<int, std::string> lanes{{Trace::caller, "calls"}, {Trace::stages, "stages"}};
  for (int count = 0; const int worker : context.cpu_workers()) lanes[worker] = fmt::format("core {}", count++);
  for (const int id : context.gpu_ids()) {
    lanes[context.engine().device(id)->panel_worker] = fmt::format("GPU {}, panels", id);
    lanes[context.engine().device(id)->update_worker] = fmt::format("GPU {}, updates", id);
  }
  return lanes;
}

class DryRunRanks final : public Communicator {
 public:
  DryRunRanks(int rank, int size, const std::unique_ptr<Planner>& planner)
      : rank_(rank), size_(size), planner_(&planner) {}
  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  void max(std::span<Index> values) const override { (*planner_)->collective(values.size_bytes()); }
  void sum(std::span<Index> values) const override { (*planner_)->collective(values.size_bytes()); }
  void combine(Reduction /*how*/, std::span<double> values) const override {
    (*planner_)->collective(values.size_bytes());
  }

 private:
  int rank_;
  int size_;
  const std::unique_ptr<Planner>* planner_;
};

double network_of(const PlanOptions& options) {
  return options.machine && !options.machine->one_node && options.ranks > 1 ? 1e9 * options.machine->network.bandwidth
                                                                            : 0;
}

double gigabytes(std::size_t bytes) { return static_cast<double>(bytes) / 1e9; }

}  // namespace

ContextImpl::ContextImpl(std::unique_ptr<Communicator> ranks, const ContextOptions& options, Index packed_vector_bytes)
    : ranks_(std::move(ranks)),
      device_memory_(options.device_memory),
      has_address_limit_(address_space::room() != SIZE_MAX),
      stands_for_all_(ranks_->size() == 1),
      progress_{options.progress, options.progress_seconds} {
  const auto permit = ranks_->enter();
  CoreFacts facts;
  std::string_view transport;
  collective_try(*ranks_, [&] {
    check_options(options);
    transport = forced_transport();
    facts = CoreFacts::here();
    if (options.cpus == any_count && options.cpu_ids.empty()) facts.tegula_cpus = own_variable("TEGULA_CPUS");
  });

  const ControlGroup& group = ControlGroup::of_this_process();
  const char* mask = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::vector<Sharing> sharings = ranks_->share_on_node(std::array<Index, 4>{
      0, Digest().add(facts.cores).value(), Digest().add(std::string_view(mask == nullptr ? "all" : mask)).value(),
      static_cast<Index>(group.memory_id())});
  facts.ranks_on_node = ranks_on_node_ = sharings[0].among;
  facts.same_cores = sharings[1];
  collective_try(*ranks_, [&] { take_workers(options, facts, sharings[2]); });

  const std::size_t of_group = group.memory() / static_cast<std::size_t>(sharings[3].among);
  budget_ =
      Budget::open(options.host_memory == 0 ? std::min(machine::physical_memory(), of_group) : options.host_memory);
  const std::size_t memory =
      std::min({budget_->cap(), machine::physical_memory() / static_cast<std::size_t>(ranks_on_node_), of_group});
  std::size_t on_each_gpu = INT64_MAX;
  for (const int id : gpus_.ids) {
    const std::size_t total = devices::memory(id).total;
    on_each_gpu = std::min(on_each_gpu, share_of(total, total));
  }
  device_budget_ = Budget::open(on_each_gpu * gpus_.ids.size());
  choose_transport(transport);
  std::array<Index, 3> sums{std::ssize(cpu_workers_), std::ssize(gpus_.ids),
                            static_cast<Index>(memory + device_budget_->cap())};
  ranks_->sum(sums);
  std::array<Index, 3> negated{-static_cast<Index>(on_each_gpu), -packed_vector_bytes, packed_vector_bytes};
  ranks_->max(negated);
  totals_ = {sums[0], sums[1], sums[2], -negated[0], -negated[1] == negated[2] ? packed_vector_bytes : 0};
  if (ranks_on_node_ < ranks_->size()) {
    totals_.network = ranks_->measure_bandwidth();
    Pool::of(devices::host).keep_receives_whole();
  }
  if (options.trace) trace_ = std::make_unique<Trace>(lanes_of(*this));
}

void ContextImpl::take_workers(const ContextOptions& options, const CoreFacts& facts, Sharing same_gpus) {
  gpus_ = choose_gpus(options, same_gpus);
  cores_ = choose_cores(options, facts, static_cast<int>(gpus_.ids.size()));
  if (!cores_.computes && gpus_.ids.empty()) {
    throw InvalidArgument(
        fmt::format("Context: {} is 0, and there is no GPU to run on", facts.tegula_cpus ? "TEGULA_CPUS" : "cpus"));
  }
  engine_ = Engine::obtain(std::max(cores_.workers, cores_.share), gpus_.ids, cores_.processors);
  if (!engine_) throw ResourceError("Context: the process was forked while it had failed to start its workers");
  gpus_.settle_for(*engine_, cores_.computes);
  const int claims = same_gpus.among * static_cast<int>(gpus_.ids.size());
  if (claims > 0 && !gpus_.named) ranks_per_gpu_ = (claims + devices::count() - 1) / devices::count();

  cpu_workers_ = engine_->cpu_workers();
  if (std::ssize(cpu_workers_) < cores_.workers) cores_.reason = "all that the process's StarPU has";
  cpu_workers_.resize(std::min(cpu_workers_.size(), static_cast<std::size_t>(is_forked() ? 1 : cores_.workers)));
  uses_cuda_ = !is_forked() && !engine_->devices().empty();
}

void ContextImpl::choose_transport(std::string_view forced) {
  if (ranks_->size() == 1) return;
  const bool gives_worker = cores_.spare == CoreChoice::Spare::last_worker && cpu_workers_.size() > 1;
  const bool has_core = gives_worker || cores_.spare == CoreChoice::Spare::idle_core;
  std::array<Index, 3> any{forced == "starpu" ? 1 : 0, forced == "direct" ? 1 : 0, has_core ? 0 : 1};
  ranks_->max(any);
  const auto [starpu, direct, lacks_core] = any;
  if (starpu != 0 && direct != 0) throw InvalidArgument("Context: the ranks disagree about TEGULA_TRANSPORT");
  if (starpu == 0 && (direct != 0 || lacks_core != 0)) return;

  ProgressThread thread{engine_, cores_.processors,
                        gpus_.ids.empty() ? 0 : device_budget_->cap() / gpus_.ids.size() / 8};
  if (gives_worker && cores_.pinned) thread.processors = {cores_.processors[cpu_workers_.size() - 1]};
  if (const char* obstacle = ranks_->use_starpu(thread)) {
    if (starpu != 0) throw ResourceError(fmt::format("Context: TEGULA_TRANSPORT is starpu, but {}", obstacle));
  } else if (gives_worker) {
    cpu_workers_.pop_back();
    cores_.reason += ", less one for StarPU-MPI";
  }
}

ContextImpl::ContextImpl(const PlanOptions& options, Index packed_vector_bytes)
    : ranks_(std::make_unique<DryRunRanks>(options.rank.value_or(0), options.ranks, planner_)),
      budget_(Budget::open(SIZE_MAX)),
      totals_{Index{options.ranks} * options.cpus,
              Index{options.ranks} * options.gpus,
              INT64_MAX,
              INT64_MAX,
              packed_vector_bytes,
              network_of(options)},
      stands_for_all_(!options.rank || options.ranks == 1),
      progress_{options.progress, ContextOptions{}.progress_seconds},
      planner_(std::make_unique<Planner>(options)) {}

void ContextImpl::place_worker(int worker) const {
  // Only a hash: to register a destructor takes the loader's lock, which a caller in a plug-in's constructor holds.
  thread_local std::size_t current = 0;
  std::span wanted(cores_.processors);
  if (cores_.pinned) wanted = wanted.subspan(static_cast<std::size_t>(worker - cpu_workers_.front()), 1);
  const auto hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(wanted.data()), wanted.size_bytes()});
  if (std::exchange(current, hash) != hash) machine::run_on({wanted.begin(), wanted.end()});
}

std::size_t ContextImpl::share_of(std::size_t available, std::size_t total) const {
  const std::size_t room = std::min(available, total / static_cast<std::size_t>(ranks_per_gpu_));
  // A tenth is left to scratch memory and cuBLAS.
  return std::min(room / 10 * 9, device_memory_ == 0 ? SIZE_MAX : device_memory_);
}

std::size_t ContextImpl::room_on(int device) const {
  const auto [free, total] = devices::memory(device);
  return share_of(Pool::of(device).held() + free, total);
}

void ContextImpl::reserve(std::size_t bytes, int ranks) {
  if (planner_ || skips_arithmetic) return (void)budget_->promise(bytes);
  std::size_t room = budget_->room();
  const char* bound = budget_->cap() < machine::physical_memory() ? " under the cap on host memory" : "";
  const auto limit = [&](const auto& measure, const char* by) {
    const auto left = [&] { return std::max(measure(), budget_->outstanding()) - budget_->outstanding(); };
    if (bytes > left()) Pool::of(devices::host).free_cache();
    if (const std::size_t now = left(); now < room) std::tie(room, bound) = std::pair(now, by);
  };
  // Linux grants what it does not have and kills later, so a large request is also set against what is free now.
  const std::size_t large = std::min(std::size_t{256} << 20, ControlGroup::of_this_process().memory() / 16);
  if (const auto together = static_cast<std::size_t>(std::min(ranks, ranks_on_node_)); bytes * together >= large)
    limit([together] { return machine::available_memory() / together; }, "");
  if (has_address_limit_) limit(address_space::room, " under the limit on the address space (ulimit -v, -d)");
  if (bytes <= room && budget_->promise(bytes)) return;
  throw ResourceError(fmt::format("out of memory: {:.3g} GB are needed, and {:.3g} GB are left{}", gigabytes(bytes),
                                  gigabytes(room), bound));
}

}  // namespace tegula::detail
