// The caller's code within a call. It must not make another, which the other ranks would know nothing of.
#pragma once

#include <utility>

namespace tegula::detail {

/// Marks the thread while it exists.
class UserCode {
 public:
  UserCode() : before_(std::exchange(flag(), true)) {}
  ~UserCode() { flag() = before_; }
  UserCode(const UserCode&) = delete;
  UserCode& operator=(const UserCode&) = delete;
  UserCode(UserCode&&) = delete;
  UserCode& operator=(UserCode&&) = delete;

  static bool is_running() { return flag(); }

 private:
  static bool& flag() {
    thread_local bool running = false;
    return running;
  }

  bool before_;
};

}  // namespace tegula::detail
