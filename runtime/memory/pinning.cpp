#include "runtime/memory/pinning.hpp"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>

#include "runtime/context/fork.hpp"
#include "runtime/device/devices.hpp"

namespace tegula::detail {
namespace {

/// Smaller arrays are copied in less time than pinning them takes.
constexpr std::ptrdiff_t smallest_pinned = 1 << 16;

struct Use {
  Extent extent;
  int calls;
  bool pinned;
};

struct Uses {
  std::mutex mutex;
  std::condition_variable released;
  std::list<Use> all;
};

std::vector<Extent> merge(std::vector<Extent> extents) {
  std::ranges::sort(extents, std::less(), &Extent::begin);
  std::vector<Extent> merged;
  for (const Extent& extent : extents) {
    if (merged.empty() || !merged.back().overlaps(extent)) merged.push_back(extent);
    merged.back().end = std::max(merged.back().end, extent.end, std::less());
  }
  return merged;
}

bool worth_pinning(const Extent& extent) { return extent.end - extent.begin >= smallest_pinned; }

bool in_the_way(const Extent& extent) {
  return std::ranges::any_of(process_wide<Uses>().all, [&](const Use& use) {
    return use.extent != extent && use.extent.overlaps(extent) && (use.pinned || worth_pinning(extent));
  });
}

}  // namespace

std::shared_ptr<void> pin(std::vector<Extent> extents) {
  extents = merge(std::move(extents));
  auto& uses = process_wide<Uses>();
  std::unique_lock lock(uses.mutex);
  uses.released.wait(lock, [&] { return std::ranges::none_of(extents, in_the_way); });
  for (const Extent& extent : extents) {
    if (const auto use = std::ranges::find(uses.all, extent, &Use::extent); use != uses.all.end()) {
      ++use->calls;
    } else {
      const auto bytes = static_cast<std::size_t>(extent.end - extent.begin);
      uses.all.push_back({extent, 1, worth_pinning(extent) && devices::pin(extent.begin, bytes)});
    }
  }
  return {nullptr, [extents, &uses](void*) {
            const std::scoped_lock leaving(uses.mutex);
            for (const Extent& extent : extents) {
              const auto use = std::ranges::find(uses.all, extent, &Use::extent);
              if (--use->calls > 0) continue;
              if (use->pinned) devices::unpin(extent.begin);
              uses.all.erase(use);
            }
            uses.released.notify_all();
          }};
}

}  // namespace tegula::detail
