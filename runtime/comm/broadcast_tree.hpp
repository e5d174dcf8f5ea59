// The way of a tile to many ranks, each of which passes it on to a few more.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace tegula::detail {

/// It is laid out as a heap, so the ranks that are named first are the first to get the tile.
class BroadcastTree {
 public:
  /// The readers may name a rank twice, and the root.
  BroadcastTree(int root, std::span<const int> readers, std::size_t bytes)
      : ranks_{root}, fan_out_(bytes > most_bytes_for_latency ? narrowest : 2 * narrowest) {
    std::vector<bool> named(static_cast<std::size_t>(readers.empty() ? 0 : std::ranges::max(readers) + 1));
    for (const int rank : readers) {
      if (rank != root && !named[static_cast<std::size_t>(rank)]) ranks_.push_back(rank);
      named[static_cast<std::size_t>(rank)] = true;
    }
  }

  /// The least number of children. A rank then sends at most twice what it receives.
  static constexpr std::size_t narrowest = 2;

  /// Whether any rank passes the tile on.
  [[nodiscard]] bool has_relays() const { return ranks_.size() > fan_out_ + 1; }
  /// The root is the first.
  [[nodiscard]] const std::vector<int>& ranks() const { return ranks_; }
  [[nodiscard]] std::size_t parent(std::size_t place) const { return (place - 1) / fan_out_; }
  [[nodiscard]] std::size_t fan_out() const { return fan_out_; }

 private:
  /// A smaller tile takes less time on a fast link than a level of the tree does, so its tree is twice as wide.
  static constexpr std::size_t most_bytes_for_latency = 32 << 10;

  std::vector<int> ranks_;
  std::size_t fan_out_;
};

}  // namespace tegula::detail
