// Permutations that every rank knows.
#pragma once

#include <algorithm>
#include <vector>

#include "codelets/modes.hpp"
#include "tiles/loops/queue.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// Place i gets what was at place `permutation[i]`. Empty stands for the identity.
using Permutation = std::vector<Index>;

/// `count` places, of which the first are swapped in turn with the given ones, from swap `first` on.
Permutation from_swaps(Index count, const std::vector<Index>& swaps = {}, Index first = 0);

Permutation inverse(const Permutation& permutation);

/// The permutation that makes `key` ascend, and keeps equals in their order.
template <class Value, class Key>
Permutation sorting(const std::vector<Value>& values, const Key& key) {
  Permutation order = from_swaps(std::ssize(values));
  std::ranges::sort(order, {}, [&](Index k) { return std::pair(key(values[static_cast<std::size_t>(k)]), k); });
  return order;
}

/// Empty values stay empty.
template <class Value>
std::vector<Value> permuted(const std::vector<Value>& values, const Permutation& permutation) {
  std::vector<Value> result = values;
  for (std::size_t i = 0; i < std::min(values.size(), permutation.size()); ++i)
    result[i] = values[static_cast<std::size_t>(permutation[i])];
  return result;
}

/// Permutes rows or columns in place. Only those that move are sent, and each at most once.
template <Scalar T>
void permute(Queue queue, Axis axis, const Permutation& permutation, const Tiled<T>& a);

}  // namespace tegula::detail
