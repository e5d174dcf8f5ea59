#include "runtime/comm/send_queue.hpp"

#include <gmock/gmock.h>

#include <array>

namespace tegula::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class SendQueueTest : public testing::Test {
 protected:
  using Sends = detail::SendQueue<char>;

  /// These return the orders of the messages that start.
  std::vector<Index> push(Index order, int priority, Index bytes = Sends::most_bytes, int peer = 0) {
    return orders(queue_.push(messages_.data() + order, order, priority, peer, bytes));
  }
  std::vector<Index> finish(Index order) { return orders(queue_.finish(order)); }

 private:
  std::vector<Index> orders(const std::vector<char*>& due) {
    std::vector<Index> all;
    all.reserve(due.size());
    for (const char* message : due) all.push_back(message - messages_.data());
    return all;
  }

  Sends queue_;
  std::array<char, 100> messages_{};
};

TEST_F(SendQueueTest, TheMostUrgentGoesNext) {
  EXPECT_THAT(push(0, 0), ElementsAre(0));
  EXPECT_THAT(push(1, 9), ElementsAre(1)) << "none under way is as urgent";
  EXPECT_THAT(push(2, 1), IsEmpty());
  EXPECT_THAT(push(3, 5), IsEmpty());
  EXPECT_THAT(finish(1), ElementsAre(3));
  EXPECT_THAT(finish(3), ElementsAre(2));
}

TEST_F(SendQueueTest, OnlySoManyAreUnderWay) {
  for (Index k = 0; k < Sends::most_messages; ++k) ASSERT_THAT(push(k, 0, 8), ElementsAre(k));
  EXPECT_THAT(push(Sends::most_messages, 0, 8), IsEmpty());
  EXPECT_THAT(finish(7), ElementsAre(Sends::most_messages));
}

TEST_F(SendQueueTest, LongMessagesToOneRankGoInTurnAndHoldUpNoOther) {
  constexpr Index bytes = Sends::most_bytes_to_one;
  EXPECT_THAT(push(0, 0, bytes, 1), ElementsAre(0));
  EXPECT_THAT(push(1, 0, bytes, 1), IsEmpty());
  EXPECT_THAT(push(2, 0, bytes, 2), ElementsAre(2));
  EXPECT_THAT(finish(0), ElementsAre(1));
}

TEST_F(SendQueueTest, TheOldestNeverWaits) {
  EXPECT_THAT(push(5, 9), ElementsAre(5));
  EXPECT_THAT(push(2, 0), ElementsAre(2));
  EXPECT_THAT(push(3, 0), IsEmpty());
  EXPECT_THAT(finish(2), ElementsAre(3));
}

}  // namespace
}  // namespace tegula::test
