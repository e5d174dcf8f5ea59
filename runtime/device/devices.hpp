// The CUDA runtime, as far as managing memory needs it. A build without CUDA has no devices.
#pragma once

#include <cstddef>

#include <tegula/view.hpp>

namespace tegula::detail::devices {

/// In place of a device's number: the host.
inline constexpr int host = -1;

int count();

/// Why no GPU can be used; empty if one can. Loads cuBLAS if there is any.
std::string obstacle();

/// The version of the CUDA runtime; empty in a build without it.
std::string version();

struct Place {
  int device = host;       ///< Managed memory counts as the host's.
  bool reachable = false;  ///< Whether work on a stream can write it: device, managed or pinned memory.
};
Place locate(const void* pointer);

/// Waits for what is queued on a stream of `device`, or of the current device.
void synchronize(int device, Stream stream);

struct Memory {
  std::size_t free = 0;
  std::size_t total = 0;
};
Memory memory(int device);

/// Memory on a device, or pinned memory on the host. Null if there is none.
void* allocate(int device, std::size_t bytes);
void release(int device, void* pointer);

/// Page-locks host memory, if that is possible, and says whether it did.
bool pin(const void* pointer, std::size_t bytes);
void unpin(const void* pointer);

int current();
void select(int device);

/// Puts the calling thread's current device back when it goes.
class KeepCurrent {
 public:
  KeepCurrent() : device_(current()) {}
  ~KeepCurrent() {
    if (current() != device_) select(device_);
  }
  KeepCurrent(const KeepCurrent&) = delete;
  KeepCurrent& operator=(const KeepCurrent&) = delete;
  KeepCurrent(KeepCurrent&&) = delete;
  KeepCurrent& operator=(KeepCurrent&&) = delete;

 private:
  int device_;
};

}  // namespace tegula::detail::devices
