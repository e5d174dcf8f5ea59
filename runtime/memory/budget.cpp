#include "runtime/memory/budget.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "runtime/context/fork.hpp"

namespace tegula::detail {
namespace {

struct Budgets {
  std::mutex mutex;
  std::deque<Budget> all;
};

}  // namespace

std::shared_ptr<Budget> Budget::open(std::size_t cap) {
  auto& [mutex, all] = process_wide<Budgets>();
  const std::scoped_lock lock(mutex);
  const auto idle = std::ranges::find_if(all, [](const Budget& b) { return !b.open_ && b.taken_ == 0; });
  Budget& budget = idle == all.end() ? all.emplace_back() : *idle;
  budget.open_ = true;
  budget.cap_ = cap;
  return {&budget, [](Budget* closed) { closed->open_ = false; }};
}

std::size_t Budget::room() const { return cap_ - std::min<std::size_t>(promised_, cap_); }

std::size_t Budget::outstanding() const {
  const std::size_t promised = promised_;
  return promised - std::min<std::size_t>(promised, taken_);
}

bool Budget::promise(std::size_t bytes) {
  if (bytes > cap_) return false;
  if (promised_.fetch_add(bytes) <= cap_ - bytes) return true;
  withdraw(bytes);
  return false;
}

bool Budget::take(std::size_t bytes, bool promised) {
  if (!promised && !promise(bytes)) return false;
  const std::size_t now = taken_ += bytes;
  std::size_t before = peak_;
  while (before < now && !peak_.compare_exchange_weak(before, now)) {
  }
  return true;
}

void Budget::give_back(std::size_t bytes, bool promised) {
  if (!promised) withdraw(bytes);
  taken_ -= bytes;
}

}  // namespace tegula::detail
