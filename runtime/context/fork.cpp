#include "runtime/context/fork.hpp"

namespace tegula::detail {
namespace {

bool forked = false;

}  // namespace

void watch_for_forks() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

bool is_forked() { return forked; }

}  // namespace tegula::detail
