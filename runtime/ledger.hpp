// What the threads that work on one graph tell the thread that submits it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include <tegula/types.hpp>

#include "runtime/failure.hpp"

namespace tegula::detail {

class Ledger {
 public:
  /// The first failure sticks: later bodies are skipped, while tasks and messages still drain.
  void fail(Failure failure) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
    failed_ = true;
  }
  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] std::optional<Failure> failure() {
    const std::scoped_lock lock(mutex_);
    return failure_;
  }

  void begin(Index weight) { pending_ += weight; }

  /// The ledger may be gone as soon as this returns.
  void end(Index weight) {
    const std::scoped_lock lock(mutex_);
    if ((pending_ -= weight) <= awaited_) drained_.notify_one();
  }

  [[nodiscard]] Index pending() const { return pending_; }

  void wait_until_at_most(Index weight) {
    std::unique_lock lock(mutex_);
    awaited_ = weight;
    drained_.wait(lock, [&] { return pending_ <= weight; });
    awaited_ = -1;
  }

  std::atomic<Index> cpu_tasks = 0;
  std::atomic<Index> cuda_tasks = 0;
  std::atomic<bool> used_tf32 = false;

 private:
  std::mutex mutex_;
  std::condition_variable drained_;
  std::atomic<Index> pending_ = 0;
  Index awaited_ = -1;
  std::atomic<bool> failed_ = false;
  std::optional<Failure> failure_;
};

}  // namespace tegula::detail
