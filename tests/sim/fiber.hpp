// Stacks that take turns on one thread of the host.
#pragma once

#include <array>
#include <cstddef>

namespace tegula::sim {

/// A switch saves and restores registers only. `swapcontext` would add a system call, and be many times slower.
class Fiber {
 public:
  /// Stands for the stack that is running, so that it can be switched back to.
  Fiber() = default;

  /// Runs `entry`, which never returns, from the first switch to it.
  explicit Fiber(void (*entry)());

  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  Fiber(Fiber&&) = delete;
  Fiber& operator=(Fiber&&) = delete;

  /// Suspends this fiber, which must be the one that is running.
  void switch_to(Fiber& next);

 private:
  void resume();
  void start();

  std::array<void*, 5> registers_{};  ///< The buffer of `__builtin_setjmp`.
  void* stack_ = nullptr;
  void (*entry_)() = nullptr;  ///< Null once it has started.
};

}  // namespace tegula::sim
