// A small window that very many ranks read. Its owner would take too long to send it to them all.
#pragma once

#include <map>

#include "tiles/loops/queue.hpp"

namespace tegula::detail {

template <Scalar T>
class Broadcast {
 public:
  /// Passes a copy down a tree of the ranks.
  Broadcast(Queue queue, const Window<T>& window, const std::vector<int>& ranks);

  /// For a task that runs on one of those.
  [[nodiscard]] Window<T> on(int rank) const { return copies_.contains(rank) ? copies_.at(rank) : other_; }

 private:
  std::map<int, Window<T>> copies_;
  Window<T> other_ = elsewhere<T>();
};

}  // namespace tegula::detail
