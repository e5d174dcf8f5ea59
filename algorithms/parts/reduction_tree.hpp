// The shape of every reduction: first within each rank, then in pairs across ranks.
#pragma once

#include <vector>

namespace tegula::detail {

/// Nodes are numbered from the leaves on: merge k is node `leaves + k`, and comes after its children. A merge lives
/// where its first child does, and leaf 0 is first all the way to the root, which is last.
using Merges = std::vector<std::vector<std::size_t>>;

/// `owners` holds the rank of each leaf. A merge within a rank has up to `fan_in` children.
Merges reduction_tree(const std::vector<int>& owners, std::size_t fan_in);

/// `first`, and then each other of the ranks once, in an order that does not depend on that of the list.
std::vector<int> starting_with(int first, std::vector<int> ranks);

template <class Windows>
std::vector<int> owners_of(const Windows& windows) {
  std::vector<int> owners;
  owners.reserve(windows.size());
  for (const auto& window : windows) owners.push_back(window.owner());
  return owners;
}

}  // namespace tegula::detail
