// The memory of tiles in one place: the host, or one device.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/memory/budget.hpp"

namespace tegula::detail {

/// Device memory is slow to get and stalls the device when freed, so it is kept for reuse. Host memory goes back at
/// once, but for the last large buffers.
class Pool {
 public:
  struct Buffer {
    void* data = nullptr;
    std::size_t bytes = 0;
    Payer payer{};
    std::size_t paid = 0;
    void* block = nullptr;  ///< What `malloc` gave, if the data lies in that.
    bool resident = false;
  };

  /// When a buffer will be filled.
  enum class Use { at_once, later };

  /// A pool lives as long as the process.
  static Pool& of(int device);

  /// The size that a request is rounded up to, so that buffers of similar tiles can replace each other.
  static std::size_t size_class(std::size_t bytes);

  /// An empty buffer means that there is no room.
  Buffer allocate(std::size_t bytes, Payer payer, Use use);
  /// Device memory that StarPU cannot evict. All such memory stays a small part of the `room`, and of the cap.
  Buffer allocate_resident(std::size_t bytes, std::size_t room);
  void release(const Buffer& buffer);
  void free_cache();

  /// Makes the host's pool spread its large buffers over NUMA nodes.
  void interleave_over(std::vector<int> numa_nodes);
  /// Makes it reuse a longer buffer for a receive as it is. A network keeps one registered until any of it is unmapped.
  void keep_receives_whole();
  void set_cap(std::size_t bytes);

  /// The device memory that is held, in use or not.
  std::size_t held();
  std::size_t resident();

  explicit Pool(int device) : device_(device) {}

 private:
  Buffer find(std::size_t bytes, Use use);
  void* allocate_reusable(std::size_t bytes);
  void trim_recent(std::size_t bytes);
  void drop_cache();

  std::mutex mutex_;
  int device_;
  std::size_t cap_ = SIZE_MAX;
  std::size_t held_ = 0;
  std::size_t resident_ = 0;
  std::map<std::size_t, std::vector<void*>> cache_;
  std::vector<Buffer> recent_;  ///< Host memory, the latest first.
  std::size_t recent_bytes_ = 0;
  bool keeps_receives_whole_ = false;
  std::vector<int> numa_nodes_;
};

}  // namespace tegula::detail
