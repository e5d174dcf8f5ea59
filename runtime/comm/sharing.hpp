// How the ranks of a node share out what they have in common.
#pragma once

#include <vector>

namespace tegula::detail {

/// This rank's place among those that have the same cores, GPUs or limit, and how many they are.
struct Sharing {
  int place = 0;
  int among = 1;

  /// An even share of the items, or one of them if there are too few to go round.
  [[nodiscard]] std::vector<int> share(const std::vector<int>& items) const {
    const auto count = std::ssize(items);
    if (count == 0) return {};
    if (count < among) return {items[static_cast<std::size_t>(place * count / among)]};
    return {items.begin() + (place * count / among), items.begin() + ((place + 1) * count / among)};
  }
};

}  // namespace tegula::detail
