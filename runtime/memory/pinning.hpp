// Page-locks the caller's arrays for the length of a call, so that GPUs copy them at full speed and in the background.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace tegula::detail {

/// A stretch of address space.
struct Extent {
  const std::byte* begin = nullptr;
  const std::byte* end = nullptr;

  [[nodiscard]] bool overlaps(const Extent& other) const {
    return std::less()(begin, other.end) && std::less()(other.begin, end);
  }
  bool operator==(const Extent&) const = default;
};

/// Keeps the extents pinned, as far as that is possible, until the result is destroyed. CUDA cannot copy memory that is
/// pinned in part, so this waits for other calls whose extents overlap these without being the same.
std::shared_ptr<void> pin(std::vector<Extent> extents);

}  // namespace tegula::detail
