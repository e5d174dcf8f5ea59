#include "runtime/memory/pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <memory>
#include <utility>

#include "runtime/context/fork.hpp"
#include "runtime/context/machine.hpp"
#include "runtime/device/devices.hpp"
#include "runtime/memory/address_space.hpp"

namespace tegula::detail {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

// From this size on a buffer is mapped by itself. `malloc` would keep what is freed resident, and receive buffers,
// which are all taken long before they are filled, would then add up to a second matrix.
constexpr std::size_t smallest_mapped = std::size_t{256} << 10;

// The last mapped buffers are kept, so that the next panel does not pay for fresh pages. They make way for any that is
// mapped after all, and so add nothing to a peak above `negligible_bytes`, or to one of buffers that wait for messages.
constexpr std::size_t most_recent_bytes = std::size_t{64} << 20;
constexpr std::size_t negligible_bytes = std::size_t{16} << 20;

std::atomic<std::size_t> mapped_bytes;

/// The first touch of a huge page costs a quarter of that of as many small ones, so a mapping starts at one. That
/// leaves gaps, and a process may have only 65,530 separate mappings, so there is a limit to it.
void* map_pages(std::size_t bytes) {
  constexpr std::size_t most_aligned_bytes = 16384 * huge_page;
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t needed = (bytes + page - 1) / page * page;
  const std::size_t whole = needed + (bytes >= huge_page && mapped_bytes < most_aligned_bytes ? huge_page : 0);
  void* const start = mmap(nullptr, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;

  void* data = start;
  if (std::size_t room = whole; whole > needed) {
    std::align(huge_page, needed, data, room);
    if (room < whole) munmap(start, whole - room);
    munmap(static_cast<std::byte*>(data) + needed, room - needed);
  }
  if (bytes >= huge_page) madvise(data, needed, MADV_HUGEPAGE);
  return data;
}

// `aligned_alloc` would take several times as long, which shows in small calls.
Pool::Buffer allocate_on_host(std::size_t bytes, [[maybe_unused]] Pool::Use use, const std::vector<int>& numa_nodes) {
  if (bytes < smallest_mapped) {
    std::size_t room = bytes + cache_line;
    void* const block = std::malloc(room);
    void* data = block;
    return {.data = std::align(cache_line, bytes, data, room), .bytes = bytes, .block = block};
  }
  void* const data = bytes <= address_space::room() ? map_pages(bytes) : nullptr;
  if (data == nullptr) return {};
  if (!numa_nodes.empty()) machine::interleave(data, bytes, numa_nodes);
#ifdef MADV_POPULATE_WRITE
  // Small pages cost half as much all at once as in a fault each.
  if (const std::size_t rest = bytes % huge_page; use == Pool::Use::at_once)
    madvise(static_cast<std::byte*>(data) + (bytes - rest), rest, MADV_POPULATE_WRITE);
#endif
  mapped_bytes += bytes;
  return {data, bytes};
}

/// Gives back the end of a mapped buffer, if that is worth a call.
Pool::Buffer shortened(Pool::Buffer buffer, std::size_t bytes) {
  if (buffer.bytes - bytes > bytes / 8 && mremap(buffer.data, buffer.bytes, bytes, 0) != MAP_FAILED)
    mapped_bytes -= std::exchange(buffer.bytes, bytes) - bytes;
  return buffer;
}

void free_on_host(const Pool::Buffer& buffer) {
  if (buffer.bytes < smallest_mapped) return std::free(buffer.block);
  munmap(buffer.data, buffer.bytes);
  mapped_bytes -= buffer.bytes;
}

struct Pools {
  std::mutex mutex;
  std::map<int, Pool> by_device;
};

}  // namespace

Pool& Pool::of(int device) {
  auto& pools = process_wide<Pools>();
  const std::scoped_lock lock(pools.mutex);
  return pools.by_device.try_emplace(device, device).first->second;
}

std::size_t Pool::size_class(std::size_t bytes) {
  const std::size_t step = std::max(cache_line, std::bit_floor(bytes) / 8);
  return (bytes + step - 1) / step * step;
}

Pool::Buffer Pool::allocate(std::size_t bytes, Payer payer, Use use) {
  if (payer.budget != nullptr && !payer.budget->take(bytes, payer.promised)) return {};
  Buffer buffer = find(bytes, use);
  if (buffer.data == nullptr && payer.budget != nullptr) payer.budget->give_back(bytes, payer.promised);
  buffer.payer = payer;
  buffer.paid = bytes;
  return buffer;
}

Pool::Buffer Pool::allocate_resident(std::size_t bytes, std::size_t room) {
  bytes = size_class(bytes);
  const std::scoped_lock lock(mutex_);
  void* const data = resident_ + bytes <= std::min(room, cap_) / 8 ? allocate_reusable(bytes) : nullptr;
  if (data != nullptr) resident_ += bytes;
  return {.data = data, .bytes = bytes, .resident = true};
}

Pool::Buffer Pool::find(std::size_t bytes, Use use) {
  std::vector<int> numa_nodes;
  {
    const std::scoped_lock lock(mutex_);
    if (device_ != devices::host) return {allocate_reusable(size_class(bytes)), size_class(bytes)};
    if (bytes >= smallest_mapped) {
      // The panels of a factorization shrink, so the next one fits into the last.
      const auto excess = [bytes](const Buffer& buffer) {
        return buffer.bytes < bytes ? SIZE_MAX : buffer.bytes - bytes;
      };
      if (const auto found = std::ranges::min_element(recent_, {}, excess);
          found != recent_.end() && excess(*found) <= bytes) {
        const Buffer buffer = *found;
        recent_bytes_ -= buffer.bytes;
        recent_.erase(found);
        return use == Use::later && keeps_receives_whole_ ? buffer : shortened(buffer, bytes);
      }
      if (use == Use::later || mapped_bytes + bytes > negligible_bytes)
        trim_recent(recent_bytes_ - std::min(recent_bytes_, bytes));
      numa_nodes = numa_nodes_;
    }
  }
  return allocate_on_host(bytes, use, numa_nodes);
}

void* Pool::allocate_reusable(std::size_t bytes) {
  if (auto& spare = cache_[bytes]; !spare.empty()) {
    void* data = spare.back();
    spare.pop_back();
    return data;
  }
  const auto attempt = [&] { return held_ + bytes <= cap_ ? devices::allocate(device_, bytes) : nullptr; };
  void* data = attempt();
  if (data == nullptr) {
    drop_cache();
    data = attempt();
  }
  if (data != nullptr) held_ += bytes;
  return data;
}

void Pool::release(const Buffer& buffer) {
  if (buffer.payer.budget != nullptr) buffer.payer.budget->give_back(buffer.paid, buffer.payer.promised);
  if (device_ != devices::host) {
    const std::scoped_lock lock(mutex_);
    if (buffer.resident) resident_ -= buffer.bytes;
    cache_[buffer.bytes].push_back(buffer.data);
    return;
  }
  if (buffer.bytes < smallest_mapped || buffer.bytes > most_recent_bytes / 2) return free_on_host(buffer);

  const std::scoped_lock lock(mutex_);
  recent_.insert(recent_.begin(), buffer);
  recent_bytes_ += buffer.bytes;
  trim_recent(most_recent_bytes);
}

void Pool::trim_recent(std::size_t bytes) {
  for (; recent_bytes_ > bytes; recent_.pop_back()) {
    recent_bytes_ -= recent_.back().bytes;
    free_on_host(recent_.back());
  }
}

void Pool::drop_cache() {
  for (const auto& [bytes, spare] : cache_) {
    for (void* data : spare) devices::release(device_, data);
    held_ -= bytes * spare.size();
  }
  cache_.clear();
}

void Pool::free_cache() {
  const std::scoped_lock lock(mutex_);
  trim_recent(0);
  drop_cache();
}

void Pool::interleave_over(std::vector<int> numa_nodes) {
  const std::scoped_lock lock(mutex_);
  numa_nodes_ = std::move(numa_nodes);
}

void Pool::keep_receives_whole() {
  const std::scoped_lock lock(mutex_);
  keeps_receives_whole_ = true;
}

void Pool::set_cap(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  cap_ = bytes;
  if (held_ > cap_) drop_cache();
}

std::size_t Pool::resident() {
  const std::scoped_lock lock(mutex_);
  return resident_;
}

std::size_t Pool::held() {
  const std::scoped_lock lock(mutex_);
  return held_;
}

}  // namespace tegula::detail
