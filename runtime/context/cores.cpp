#include "runtime/context/cores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/comm/launcher.hpp"
#include "runtime/context/control_group.hpp"
#include "runtime/context/environment.hpp"
#include "runtime/context/openmp.hpp"
#include "runtime/memory/address_space.hpp"

namespace tegula::detail {
namespace {

struct Count {
  int value;
  std::string reason;

  void limit(double most, const char* by) {
    if (const double whole = std::max(std::floor(most), 1.0); whole < value) *this = {static_cast<int>(whole), by};
  }
};

/// Ranks outside the context cannot be asked, so they are taken to be bound like this one, evenly over the node.
int ranks_on_these_cores(const CoreFacts& facts) {
  if (facts.launched_on_node <= facts.ranks_on_node) return facts.same_cores.among;
  const auto claims = static_cast<double>(facts.launched_on_node * std::ssize(facts.cores));
  return std::max(facts.same_cores.among, static_cast<int>(std::lround(claims / facts.cores_on_node)));
}

Count share_of_node(const CoreFacts& facts, int sharers) {
  const auto cores = static_cast<int>(facts.cores.size());
  Count count{cores, "one for each core that it may run on"};
  if (sharers > 1) {
    const auto among_own = static_cast<int>(facts.same_cores.share(facts.cores).size());
    count = {sharers == facts.same_cores.among ? among_own : std::max(cores / sharers, 1),
             fmt::format("{} ranks share {} core{}", sharers, cores, cores == 1 ? "" : "s")};
  }
  if (facts.slurm_cpus_per_task) {  // Slurm counts hardware threads.
    count.limit(static_cast<double>(*facts.slurm_cpus_per_task) * cores / static_cast<double>(facts.allowed.size()),
                "SLURM_CPUS_PER_TASK");
  }
  if (facts.quota) {
    count.limit(std::round(*facts.quota / std::max(facts.launched_on_node, facts.ranks_on_node)),
                "the CPU quota of its control group");
  }
  return count;
}

}  // namespace

CoreFacts CoreFacts::here() {
  machine::Processors allowed = openmp_places();
  std::ranges::copy(machine::affinity(), std::back_inserter(allowed));
  std::ranges::sort(allowed);
  allowed.erase(std::ranges::unique(allowed).begin(), allowed.end());
  machine::Processors cores = machine::topology().one_per_core(allowed);
  if (cores.empty()) cores = allowed;  // The cpuset has changed since the topology was read.
  return {.allowed = allowed,
          .cores = cores,
          .cores_on_node = static_cast<int>(machine::topology().cores.size()),
          .launched_on_node = detail::launched_on_node(),
          .omp_num_threads = positive_variable("OMP_NUM_THREADS"),
          .slurm_cpus_per_task = positive_variable("SLURM_CPUS_PER_TASK"),
          .quota = ControlGroup::of_this_process().cpus(),
          .threads_in_address_space = address_space::room() / address_space::per_thread()};
}

CoreChoice choose_cores(const ContextOptions& options, const CoreFacts& facts, int gpus) {
  if (const auto count = static_cast<int>(options.cpu_ids.size()); count > 0)
    return {count, true, count, options.cpu_ids, true, "the option cpu_ids"};

  const int sharers = ranks_on_these_cores(facts);
  Count share = share_of_node(facts, sharers);
  Count count = share;
  if (facts.omp_num_threads) {
    count = {*facts.omp_num_threads, "OMP_NUM_THREADS"};
    count.limit(static_cast<double>(facts.allowed.size()),
                "OMP_NUM_THREADS is above the processors that it may run on");
  }
  for (Count* each : {&share, &count})  // The other half is for the matrices.
    each->limit(static_cast<double>(facts.threads_in_address_space) / 2, "the limit on its address space");
  if (gpus > 0) count = {std::max(count.value - gpus, 1), count.reason + ", less one for each GPU"};
  if (facts.tegula_cpus) count = {*facts.tegula_cpus, "TEGULA_CPUS"};
  if (options.cpus != any_count) count = {options.cpus, "the option cpus"};

  // Workers keep to a core each only where those cores are certainly theirs alone.
  const machine::Processors own = facts.same_cores.share(facts.cores);
  const int workers = std::max(count.value, 1);
  const bool pinned =
      workers == std::ssize(own) && sharers == facts.same_cores.among && std::ssize(facts.cores) >= sharers;
  const machine::Processors& any =
      workers * sharers > static_cast<int>(facts.cores.size()) ? facts.allowed : facts.cores;

  // A core is worth more than an eighth of a smaller rank's speed, unless its GPUs do the work.
  CoreChoice::Spare spare = CoreChoice::Spare::nothing;
  if (facts.tegula_cpus || options.cpus != any_count) {
    if (workers + gpus < share.value) spare = CoreChoice::Spare::idle_core;
  } else if (workers >= (gpus > 0 ? 2 : 8)) {
    spare = CoreChoice::Spare::last_worker;
  }
  return {workers, count.value > 0, share.value, pinned ? own : any, pinned, count.reason, spare};
}

}  // namespace tegula::detail
