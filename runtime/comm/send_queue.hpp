// Lets the most urgent messages go first, and only a few at a time, since MPI shares a link among all that it is given.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include <tegula/types.hpp>

namespace tegula::detail {

/// Any thread may use it. Each call returns the messages whose turn has come.
///
/// A synchronous send keeps its place until the receiver has submitted that far, which may take another message that
/// waits here. So the oldest always goes: then the oldest of all ranks does, and its receiver waits for no other.
template <class Message>
class SendQueue {
 public:
  /// A message waits while those under way that are no less urgent come to either of these. That is a third of a
  /// millisecond at 100 Gbit/s, and far more than fills such a link.
  static constexpr Index most_messages = 64;
  static constexpr Index most_bytes = 4 << 20;

  /// `order` is its place in the submission.
  [[nodiscard]] std::vector<Message*> push(Message* message, Index order, int priority, Index bytes) {
    const std::scoped_lock lock(mutex_);
    all_.emplace(order, Entry{message, priority, bytes});
    waiting_.emplace(-priority, order);
    return take_due();
  }

  [[nodiscard]] std::vector<Message*> finish(Index order) {
    const std::scoped_lock lock(mutex_);
    std::erase(started_, &all_.at(order));
    all_.erase(order);
    return take_due();
  }

 private:
  struct Entry {
    Message* message;
    int priority;
    Index bytes;
  };

  [[nodiscard]] bool has_room_for(int priority) const {
    Index count = 0;
    Index bytes = 0;
    for (const Entry* other : started_) {
      if (other->priority < priority) continue;
      ++count;
      bytes += other->bytes;
    }
    return count < most_messages && bytes < most_bytes;
  }

  std::vector<Message*> take_due() {
    std::vector<Message*> due;
    const auto start = [&](Index order) {
      const Entry& entry = all_.at(order);
      if (waiting_.erase({-entry.priority, order}) == 0) return;
      started_.push_back(&entry);
      due.push_back(entry.message);
    };
    while (!waiting_.empty() && has_room_for(-waiting_.begin()->first)) start(waiting_.begin()->second);
    if (!all_.empty()) start(all_.begin()->first);
    return due;
  }

  std::mutex mutex_;
  std::map<Index, Entry> all_;
  std::set<std::pair<int, Index>> waiting_;  ///< The negated priority, and the order.
  std::vector<const Entry*> started_;
};

}  // namespace tegula::detail
