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
  /// The same for those to its own receiver. Long messages to one rank would all arrive late together, and over TCP
  /// that rank's own would wait behind them for their acknowledgements.
  static constexpr Index most_bytes_to_one = 256 << 10;

  /// `order` is its place in the submission.
  [[nodiscard]] std::vector<Message*> push(Message* message, Index order, int priority, int peer, Index bytes) {
    const std::scoped_lock lock(mutex_);
    all_.emplace(order, Entry{message, priority, peer, bytes});
    waiting_[peer].emplace(-priority, order);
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
    int peer;
    Index bytes;
  };
  using Place = std::pair<int, Index>;  ///< The negated priority, and the order.

  [[nodiscard]] bool has_room_for(const Entry& entry) const {
    Index count = 0;
    Index bytes = 0;
    Index bytes_to_peer = 0;
    for (const Entry* other : started_) {
      if (other->priority < entry.priority) continue;
      ++count;
      bytes += other->bytes;
      if (other->peer == entry.peer) bytes_to_peer += other->bytes;
    }
    return count < most_messages && bytes < most_bytes && bytes_to_peer < most_bytes_to_one;
  }

  std::vector<Message*> take_due() {
    std::vector<Message*> due;
    std::set<Place> firsts;  // Of each receiver.
    const auto start = [&](Index order) {
      const Entry& entry = all_.at(order);
      const auto line = waiting_.find(entry.peer);
      if (line == waiting_.end() || line->second.erase({-entry.priority, order}) == 0) return;
      started_.push_back(&entry);
      due.push_back(entry.message);
      line->second.empty() ? void(waiting_.erase(line)) : void(firsts.insert(*line->second.begin()));
    };
    for (const auto& [peer, line] : waiting_) firsts.insert(*line.begin());
    while (!firsts.empty()) {
      const Index order = firsts.extract(firsts.begin()).value().second;
      if (has_room_for(all_.at(order))) start(order);
    }
    if (!all_.empty()) start(all_.begin()->first);
    return due;
  }

  std::mutex mutex_;
  std::map<Index, Entry> all_;
  std::map<int, std::set<Place>> waiting_;  ///< By receiver.
  std::vector<const Entry*> started_;
};

}  // namespace tegula::detail
