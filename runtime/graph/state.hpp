// What the threads that work on one graph tell the thread that submits it.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <tegula/types.hpp>

#include "runtime/graph/failure.hpp"
#include "runtime/graph/trace.hpp"

namespace tegula::detail {

class GraphState {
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

  /// Stages count from zero. One ends when the next is begun, or with its last task if that is later.
  [[nodiscard]] std::size_t stage() const { return stage_ends_.size() - 1; }
  void next_stage() {
    const std::scoped_lock lock(mutex_);
    stage_ends_.back() = Clock::now();
    stage_ends_.emplace_back();
  }
  /// While nothing is pending.
  [[nodiscard]] const std::vector<Clock::time_point>& stage_ends() const { return stage_ends_; }

  /// The graph's state may be gone as soon as this returns.
  void end(Index weight, std::optional<std::size_t> stage_of_task = {}) {
    const std::scoped_lock lock(mutex_);
    if (stage_of_task) stage_ends_[running_stage = *stage_of_task] = Clock::now();
    pending_ -= weight;
    if (pending_ <= awaited_) drained_.notify_one();
  }

  [[nodiscard]] Index pending() const { return pending_; }

  /// Asks the submitting thread to move messages. Until it takes the nudge, its waits end at once.
  void nudge() {
    const std::scoped_lock lock(mutex_);
    nudged_ = true;
    drained_.notify_one();
  }
  [[nodiscard]] bool nudged() const { return nudged_; }
  bool take_nudge() { return nudged_ && nudged_.exchange(false); }

  /// Waits until no more than `weight` is pending, or for a nudge, or for the time to pass. Says whether it was the
  /// first.
  bool wait_until_at_most(Index weight, std::chrono::microseconds patience) {
    std::unique_lock lock(mutex_);
    awaited_ = weight;
    drained_.wait_for(lock, patience, [&] { return pending_ <= weight || nudged_; });
    awaited_ = -1;
    return pending_ <= weight;
  }

  /// While this is set, bodies are skipped as after a failure.
  std::atomic<bool> abandoned = false;
  std::atomic<Index> cpu_tasks = 0;
  std::atomic<Index> cuda_tasks = 0;
  std::atomic<bool> used_tf32 = false;
  std::atomic<double> flops = 0;
  std::atomic<std::size_t> running_stage = 0;  ///< That of the last task to end.
  Index messages = 0;                          ///< Sent by this rank. Only the submitting thread counts these.
  Index bytes_sent = 0;
  std::optional<Recording> recording;  ///< If there is a trace.

 private:
  std::mutex mutex_;
  std::condition_variable drained_;
  std::atomic<Index> pending_ = 0;
  Index awaited_ = -1;
  std::atomic<bool> nudged_ = false;
  std::atomic<bool> failed_ = false;
  std::optional<Failure> failure_;
  std::vector<Clock::time_point> stage_ends_{1};
};

}  // namespace tegula::detail
