#include "runtime/comm/message_pump.hpp"

#include <algorithm>
#include <thread>

#include "runtime/executors/dispatcher.hpp"

namespace tegula::detail {
namespace {

// The submitting thread may share its core with a worker, which loses some 15 µs whenever it wakes. So while they have
// work it sleeps between polls of MPI: briefly after anything has moved, then ever longer. Less so beside several
// workers, of which only the last to run out of tasks wakes it, or if a message is due. With no message under way it
// wakes only to see whether it has been cancelled.
constexpr std::chrono::microseconds shortest_nap{16};
constexpr std::chrono::microseconds longest_nap{256};
constexpr std::chrono::microseconds longest_nap_beside_one{1024};
constexpr std::chrono::milliseconds long_sleep{20};
constexpr Index tasks_per_progress = 64;

}  // namespace

void MessagePump::run_if_due() {
  if (++tasks_ % tasks_per_progress == 0 || state_->take_nudge()) context_->ranks().progress();
}

void MessagePump::run_until(Index weight, bool monitored) {
  const bool beside_one = context_->cpu_workers().size() == 1 && context_->gpu_ids().empty();
  const auto longest = beside_one ? longest_nap_beside_one : longest_nap;
  for (auto nap = shortest_nap;;) {
    if (monitored) poll_();
    const bool nudged = state_->take_nudge();
    const Traffic traffic = state_->pending() > weight ? context_->ranks().progress() : Traffic::none;
    const bool waits = traffic == Traffic::waiting || traffic == Traffic::due;
    nap = waits && !nudged ? std::min(4 * nap, traffic == Traffic::due ? longest_nap : longest) : shortest_nap;
    if (traffic == Traffic::moving) continue;
    if (waits && Dispatcher::is_idle()) {
      std::this_thread::yield();
      nap = shortest_nap;
      continue;
    }
    if (state_->wait_until_at_most(weight, traffic == Traffic::none ? long_sleep : nap)) return;
  }
}

}  // namespace tegula::detail
