#include "runtime/machine.hpp"

#include <hwloc.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace tegula::detail::machine {
namespace {

Topology discover() {
  hwloc_topology_t hardware = nullptr;
  hwloc_topology_init(&hardware);
  hwloc_topology_set_components(hardware, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");  // It moves the thread.
  hwloc_topology_load(hardware);

  Topology found;
  const int depth = hwloc_get_type_or_below_depth(hardware, HWLOC_OBJ_CORE);
  for (unsigned i = 0; i < hwloc_get_nbobjs_by_depth(hardware, depth); ++i) {
    const hwloc_const_cpuset_t set = hwloc_get_obj_by_depth(hardware, depth, i)->cpuset;
    auto& processors = found.cores.emplace_back();
    for (int id = hwloc_bitmap_first(set); id >= 0; id = hwloc_bitmap_next(set, id)) processors.push_back(id);
  }
  found.numa_nodes = std::max(1, hwloc_get_nbobjs_by_type(hardware, HWLOC_OBJ_NUMANODE));
  hwloc_topology_destroy(hardware);
  return found;
}

/// The tightest limit on the way from this process's (version 2) control group to the root.
std::size_t control_group_limit() {
  std::size_t tightest = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      std::size_t limit = 0;
      if (std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> limit) tightest = std::min(tightest, limit);
      if (group.empty()) break;
    }
  }
  return tightest;
}

}  // namespace

const Topology& topology() {
  static const Topology found = discover();
  return found;
}

std::vector<int> usable_cores() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  std::vector<int> usable;
  for (const auto& processors : topology().cores) {
    const auto first = std::ranges::find_if(processors, [&](int id) { return !known || CPU_ISSET(id, &allowed); });
    if (first != processors.end()) usable.push_back(*first);
  }
  if (usable.empty()) usable.push_back(sched_getcpu());
  return usable;
}

void run_on(const std::vector<int>& processors) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int id : processors) CPU_SET(id, &set);
  sched_setaffinity(0, sizeof set, &set);  // A thread that cannot move is slower, not wrong.
}

std::size_t memory() {
  static const std::size_t bytes =
      std::min(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), control_group_limit());
  return bytes;
}

std::size_t available_memory() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    std::size_t kib = 0;
    if (word == "MemAvailable:" && meminfo >> kib) return kib * 1024;
  }
  return memory();
}

}  // namespace tegula::detail::machine
