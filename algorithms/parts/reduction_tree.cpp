#include "algorithms/parts/reduction_tree.hpp"

#include <algorithm>
#include <unordered_map>

namespace tegula::detail {

Merges reduction_tree(const std::vector<int>& owners, std::size_t fan_in) {
  using Nodes = std::vector<std::size_t>;
  Merges merges;
  const auto reduce = [&](Nodes level, std::size_t width) {
    while (level.size() > 1) {
      Nodes next;
      for (auto first = level.begin(); first != level.end();) {
        const auto last = first + std::min(static_cast<std::ptrdiff_t>(width), level.end() - first);
        next.push_back(last - first == 1 ? *first : owners.size() + merges.size());
        if (last - first > 1) merges.emplace_back(first, last);
        first = last;
      }
      level = std::move(next);
    }
    return level.front();
  };

  std::vector<Nodes> by_rank;
  std::unordered_map<int, std::size_t> position;
  for (std::size_t leaf = 0; leaf < owners.size(); ++leaf) {
    const auto [entry, is_new] = position.try_emplace(owners[leaf], by_rank.size());
    if (is_new) by_rank.emplace_back();
    by_rank[entry->second].push_back(leaf);
  }
  Nodes roots;
  for (Nodes& leaves : by_rank) roots.push_back(reduce(std::move(leaves), fan_in));
  if (!roots.empty()) reduce(std::move(roots), 2);
  return merges;
}

std::vector<int> starting_with(int first, std::vector<int> ranks) {
  ranks.push_back(first);
  std::ranges::sort(ranks);
  ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
  std::ranges::rotate(ranks, std::ranges::find(ranks, first));
  return ranks;
}

}  // namespace tegula::detail
