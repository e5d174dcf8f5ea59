#include "runtime/context/control_group.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace tegula::detail {
namespace {

/// The number in whichever of two files has one: version 2's, or version 1's. A limit of "max" is none.
std::optional<std::int64_t> number_in(const std::filesystem::path& folder, const char* second, const char* first) {
  std::int64_t number = 0;
  if (std::ifstream(folder / second) >> number || std::ifstream(folder / first) >> number) return number;
  return std::nullopt;
}

}  // namespace

const ControlGroup& ControlGroup::of_this_process() {
  static const auto* const group = new ControlGroup("/proc/self/cgroup", "/sys/fs/cgroup");
  return *group;
}

// A line is number:controllers:path, and version 2 names no controllers. In a container the path may be the host's,
// while the group itself is mounted as the root, so the walk passes over folders that are not there.
ControlGroup::ControlGroup(const std::filesystem::path& membership, const std::filesystem::path& mount) {
  std::ifstream lines(membership);
  for (std::string number, controllers, path;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      read_limits(mount / controllers / group);
      if (group.empty()) break;
    }
  }
}

void ControlGroup::read_limits(const std::filesystem::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) cpus_ = std::min(quota / period, cpus_.value_or(quota / period));

  constexpr std::int64_t unlimited = std::int64_t{1} << 62;  // Version 1 says so with a number near the largest.
  const auto limit = number_in(folder, "memory.max", "memory.limit_in_bytes");
  if (limit && *limit < unlimited && static_cast<std::size_t>(*limit) <= memory_) {
    memory_ = static_cast<std::size_t>(*limit);
    memory_folder_ = folder;
  }
}

std::size_t ControlGroup::available_memory() const {
  if (memory_folder_.empty()) return memory_;
  std::int64_t used = number_in(memory_folder_, "memory.current", "memory.usage_in_bytes").value_or(0);
  // Version 1 lists the group alone, and then its totals with the groups below it.
  std::int64_t active = 0;
  std::int64_t inactive = 0;
  std::ifstream statistics(memory_folder_ / "memory.stat");
  for (std::string name; statistics >> name;) {
    if (name == "active_file" || name == "total_active_file") statistics >> active;
    if (name == "inactive_file" || name == "total_inactive_file") statistics >> inactive;
  }
  used = std::max<std::int64_t>(used - active - inactive, 0);
  return memory_ - std::min(memory_, static_cast<std::size_t>(used));
}

std::uint64_t ControlGroup::memory_id() const {
  struct stat folder{};
  return ::stat(memory_folder_.c_str(), &folder) == 0 ? folder.st_ino : 0;
}

}  // namespace tegula::detail
