// A small window that very many ranks read. Each gets a tile of its own, so the owner need not walk their tasks.
#pragma once

#include <map>

#include "tiles/loops/queue.hpp"

namespace tegula::detail {

template <Scalar T>
class Replicated {
 public:
  /// Passes a copy down a tree of the ranks.
  Replicated(Queue queue, const Window<T>& window, const std::vector<int>& ranks);

  /// For a task that runs on one of those.
  [[nodiscard]] Window<T> on(int rank) const { return copies_.contains(rank) ? copies_.at(rank) : other_; }

 private:
  std::map<int, Window<T>> copies_;
  Window<T> other_ = elsewhere<T>();
};

}  // namespace tegula::detail
