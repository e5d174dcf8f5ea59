// The limits that a container or a batch system sets through Linux's control groups, of version 1 or 2.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace tegula::detail {

/// Each limit is the tightest on the way from a process's group to the root.
class ControlGroup {
 public:
  static const ControlGroup& of_this_process();

  /// `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup.
  ControlGroup(const std::filesystem::path& membership, const std::filesystem::path& mount);

  /// The processors that the CPU quota keeps busy, if there is one.
  [[nodiscard]] std::optional<double> cpus() const { return cpus_; }

  /// `SIZE_MAX` where there is no limit.
  [[nodiscard]] std::size_t memory() const { return memory_; }
  /// What is left of that now, with the cache of files counted as free.
  [[nodiscard]] std::size_t available_memory() const;
  /// The same number in the processes of a node that share the limit on memory.
  [[nodiscard]] std::uint64_t memory_id() const;

 private:
  void read_limits(const std::filesystem::path& folder);

  std::optional<double> cpus_;
  std::size_t memory_ = SIZE_MAX;
  std::filesystem::path memory_folder_;
};

}  // namespace tegula::detail
