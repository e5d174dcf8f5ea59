// Permutations that every rank knows.
#pragma once

#include <algorithm>
#include <vector>

#include "codelets/permutation/move_lines.hpp"
#include "tiles/loops/queue.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// Place i gets what was at place `permutation[i]`. Empty stands for the identity.
using Permutation = std::vector<Index>;

/// `count` places, of which the first are swapped in turn with the given ones, from swap `first` on.
Permutation from_swaps(Index count, const std::vector<Index>& swaps = {}, Index first = 0);

Permutation backwards(Index count);

/// The places that it changes, with the targets in order.
Moves moves_of(const Permutation& permutation);

/// Brings these lines to the places from `first` on, by a swap for each.
Permutation placing(Index count, const std::vector<Index>& sources, Index first = 0);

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

/// Follows a permutation by another of its places from `first` on.
void permute_tail(Permutation& whole, const Permutation& next, Index first);

/// Permutes rows or columns in place. Only those that move are sent, and each at most once.
template <Scalar T>
void permute(Queue queue, Axis axis, const Permutation& permutation, const Tiled<T>& a);

/// Copies rows or columns between matrices that are cut and dealt alike along those. Entries outside the source's part
/// count as zeros, and those outside the target's are left alone.
template <Scalar T>
void move_lines(Queue queue, Axis axis, const Moves& moves, const Tiled<T>& from, const Tiled<T>& to,
                const MovedParts& parts = {});

}  // namespace tegula::detail
