#include "runtime/team.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include <tegula/error.hpp>

#include "runtime/devices.hpp"
#include "runtime/digest.hpp"
#include "runtime/failure.hpp"
#include "runtime/machine.hpp"
#include "runtime/pool.hpp"

namespace tegula::detail {
namespace {

/// This rank's place among those of its node that have the same value, and how many they are.
struct Sharing {
  int place;
  int among;

  /// An even share of the items, or one of them if there are too few to go round.
  [[nodiscard]] std::vector<int> share(const std::vector<int>& items) const {
    const auto count = std::ssize(items);
    if (count == 0) return {};
    if (count < among) return {items[static_cast<std::size_t>(place * count / among)]};
    return {items.begin() + (place * count / among), items.begin() + ((place + 1) * count / among)};
  }
};

Sharing sharing(const Communicator& ranks, Index value) {
  const auto [values, place] = ranks.gather_on_node(value);
  return {static_cast<int>(std::count(values.begin(), values.begin() + place, value)),
          static_cast<int>(std::ranges::count(values, value))};
}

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

std::vector<int> choose_gpus(const ContextOptions& options, int visible, Sharing node) {
  const auto refuse = [visible](const std::string& asked) {
    const char* reason = devices::version().empty() ? " (this build has no CUDA)" : "";
    throw ResourceError(fmt::format("Context: {} asked for, but {} can be seen{}", asked, visible, reason));
  };
  for (const int id : options.gpu_ids) {
    if (id >= visible) refuse(fmt::format("GPU {} was", id));
  }
  if (!options.gpu_ids.empty()) return options.gpu_ids;
  if (options.gpus > visible) refuse(options.gpus == 1 ? "1 GPU was" : fmt::format("{} GPUs were", options.gpus));

  std::vector<int> ids(static_cast<std::size_t>(options.gpus == any_count ? visible : options.gpus));
  std::iota(ids.begin(), ids.end(), 0);
  if (options.gpus == any_count) return node.share(ids);
  for (int& id : ids) id = ((node.place * options.gpus) + id) % visible;
  return ids;
}

/// The chosen GPUs, or, where the options name none, others that the engine has in their place.
std::vector<int> settle_for(const Engine& engine, std::vector<int> chosen, const ContextOptions& options) {
  if (std::ranges::all_of(chosen, [&](int id) { return engine.device(id) != nullptr; })) return chosen;
  const std::size_t count = std::min(chosen.size(), engine.devices().size());
  const bool enough = options.gpus == any_count ? count > 0 || options.cpus != 0 : count == chosen.size();
  if (!options.gpu_ids.empty() || !enough) {
    throw ResourceError(
        "Context: a GPU cannot be added while a context, matrix or result made without it is alive; make the context "
        "with the most GPUs first");
  }
  chosen.resize(count);
  for (std::size_t k = 0; k < count; ++k) chosen[k] = engine.devices()[k].id;
  return chosen;
}

std::map<int, std::string> lanes_of(const Team& team) {
  std::map<int, std::string> lanes{{Trace::caller, "calls"}, {Trace::stages, "stages"}};
  for (int count = 0; const int worker : team.cpu_workers()) lanes[worker] = fmt::format("core {}", count++);
  for (const int id : team.gpu_ids()) {
    lanes[team.engine().device(id)->panel_worker] = fmt::format("GPU {}, panels", id);
    lanes[team.engine().device(id)->update_worker] = fmt::format("GPU {}, updates", id);
  }
  return lanes;
}

class PaperRanks final : public Communicator {
 public:
  PaperRanks(int rank, int size) : rank_(rank), size_(size) {}
  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

 private:
  int rank_;
  int size_;
};

double gigabytes(std::size_t bytes) { return static_cast<double>(bytes) / 1e9; }

}  // namespace

Team::Team(std::unique_ptr<Communicator> ranks, const ContextOptions& options)
    : ranks_(std::move(ranks)),
      device_memory_(options.device_memory),
      budget_(Budget::open(options.host_memory == 0 ? machine::memory() : options.host_memory)),
      stands_for_all_(ranks_->size() == 1),
      progress_{options.progress, options.progress_seconds} {
  const std::vector<int> cores = machine::usable_cores();
  const char* mask = std::getenv("CUDA_VISIBLE_DEVICES");
  const Sharing node = sharing(*ranks_, 0);
  const Sharing same_cores = sharing(*ranks_, Digest().add(cores).value());
  const Sharing same_gpus = sharing(*ranks_, Digest().add(std::string_view(mask == nullptr ? "all" : mask)).value());

  ranks_on_node_ = node.among;

  together(*ranks_, [&] {
    check_ids("cpu", options.cpu_ids, options.cpus);
    check_ids("gpu", options.gpu_ids, options.gpus);
    check_processors(options.cpu_ids);
    if (!(options.progress_seconds >= 0))
      throw InvalidArgument(fmt::format("Context: progress_seconds is {}", options.progress_seconds));
    gpu_ids_ = choose_gpus(options, options.gpus == 0 ? 0 : devices::count(), same_gpus);
    computes_on_cpus_ = options.cpus != 0;
    if (!computes_on_cpus_ && gpu_ids_.empty())
      throw InvalidArgument("Context: cpus is 0, and there is no GPU to run on");

    const std::vector<int> share = options.cpu_ids.empty() ? same_cores.share(cores) : options.cpu_ids;
    const int owned = static_cast<int>(share.size());
    // A thread drives each GPU, and needs a core.
    const int spare = options.cpu_ids.empty() ? owned - static_cast<int>(gpu_ids_.size()) : owned;
    const int wanted = std::max(1, options.cpus > 0 ? options.cpus : spare);
    engine_ = Engine::obtain(std::max(wanted, owned), gpu_ids_);
    gpu_ids_ = settle_for(*engine_, gpu_ids_, options);
    const int claims = same_gpus.among * static_cast<int>(gpu_ids_.size());
    if (claims > 0 && options.gpu_ids.empty()) ranks_per_gpu_ = (claims + devices::count() - 1) / devices::count();
    cpu_workers_ = engine_->cpu_workers();
    cpu_workers_.resize(std::min(cpu_workers_.size(), static_cast<std::size_t>(wanted)));

    // Workers keep to a core each only where those cores are theirs alone.
    pinned_ = !options.cpu_ids.empty() || (wanted == owned && std::ssize(cores) >= same_cores.among);
    processors_ = pinned_ ? share : cores;
  });

  const std::size_t memory = std::min(budget_->cap(), machine::memory() / static_cast<std::size_t>(node.among));
  std::array<Index, 3> sums{std::ssize(cpu_workers_), std::ssize(gpu_ids_), static_cast<Index>(memory)};
  ranks_->sum(sums);
  constexpr auto no_cap = static_cast<std::size_t>(INT64_MAX);
  std::array<Index, 1> least{-static_cast<Index>(device_memory_ == 0 ? no_cap : std::min(device_memory_, no_cap))};
  ranks_->max(least);
  totals_ = {sums[0], sums[1], sums[2], -least[0]};
  if (options.trace) trace_ = std::make_unique<Trace>(lanes_of(*this));
}

Team::Team(const PlanOptions& options)
    : ranks_(std::make_unique<PaperRanks>(options.rank.value_or(0), options.ranks)),
      budget_(Budget::open(SIZE_MAX)),
      totals_{Index{options.ranks} * options.cpus, Index{options.ranks} * options.gpus, INT64_MAX, INT64_MAX},
      stands_for_all_(!options.rank || options.ranks == 1),
      progress_{options.progress, ContextOptions{}.progress_seconds},
      planner_(std::make_unique<Planner>(options.ranks, options.cpus, options.gpus > 0, options.rank)) {}

void Team::place_worker(int worker) const {
  thread_local std::vector<int> current;
  std::span wanted(processors_);
  if (pinned_) wanted = wanted.subspan(static_cast<std::size_t>(worker - cpu_workers_.front()), 1);
  if (std::ranges::equal(wanted, current)) return;
  current.assign(wanted.begin(), wanted.end());
  machine::run_on(current);
}

std::size_t Team::room_on(int device) const {
  const auto [free, total] = devices::memory(device);
  const std::size_t room = std::min(Pool::of(device).held() + free, total / static_cast<std::size_t>(ranks_per_gpu_));
  // A tenth is left to scratch memory and cuBLAS.
  return std::min(room / 10 * 9, device_memory_ == 0 ? SIZE_MAX : device_memory_);
}

void Team::reserve(std::size_t bytes, int ranks) {
  // Linux grants what it does not have and kills later, so a large request is also set against what is free now.
  constexpr std::size_t large = std::size_t{256} << 20;
  if (planner_) return (void)budget_->promise(bytes);
  std::size_t room = budget_->room();
  if (const auto together = static_cast<std::size_t>(std::min(ranks, ranks_on_node_)); bytes * together >= large) {
    if (bytes * together > machine::available_memory()) Pool::of(devices::host).free_cache();
    room = std::min(room, machine::available_memory() / together);
  }
  if (bytes <= room && budget_->promise(bytes)) return;
  const bool capped = budget_->cap() < machine::memory() && bytes > budget_->room();
  throw ResourceError(fmt::format("out of memory: {:.3g} GB are needed, and {:.3g} GB are left{}", gigabytes(bytes),
                                  gigabytes(room), capped ? " under the cap on host memory" : ""));
}

}  // namespace tegula::detail
