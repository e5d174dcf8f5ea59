#include "algorithms/krylov/budget.hpp"

#include "algorithms/krylov/tuning.hpp"

namespace tegula::detail {

KrylovBudget::KrylovBudget(const Schedule& schedule, KrylovCosts costs, Index unit, Index wanted, Index width,
                           Index most, bool asked)
    : costs_(costs),
      latency_(schedule.krylov_latency),
      unit_(unit),
      most_(most),
      allowed_(schedule.tries_krylov),
      asked_(asked),
      trial_(cost(width, 0, static_cast<double>(tuning::trial_steps(wanted, width)))) {}

// Thin products run at three quarters of the rate, and the four of an orthogonalization at half.
double KrylovBudget::cost(Index width, Index size, double steps) const {
  const Index padded = (width + unit_ - 1) / unit_ * unit_;
  const double mean_size = static_cast<double>(size) + (steps * static_cast<double>(width) / 2);
  return steps * ((((costs_.entries / 0.75) + (8 * costs_.rows * mean_size)) * static_cast<double>(padded)) + latency_);
}

bool KrylovBudget::is_worth_trying() const {
  return allowed_ && (asked_ || trial_ <= tuning::dearest_trial * costs_.direct);
}

bool KrylovBudget::spend(Index width, Index size) {
  spent_ += cost(width, size, 1);
  if (asked_ ? products_ >= most_ : spent_ > costs_.direct) return false;
  ++products_;
  return true;
}

// The rate is that of the later half of the steps. It mostly rises, so the forecast errs high.
Index KrylovBudget::steps_to_take(Index width, Index size, double excess) {
  const auto m = static_cast<double>(size);
  const double rayleigh_ritz = (((4 * m) + 3000) * m * m) + latency_;
  spent_ += rayleigh_ritz;
  if (excess <= 1) looks_.clear();
  double to_come = products_;
  if (excess > 1) {
    const Look now{products_, std::log10(excess)};
    const auto then = std::ranges::find_if(looks_, [&](const Look& look) { return 2 * look.products >= products_; });
    if (!looks_.empty()) {
      const Look& from = then == looks_.end() ? looks_.back() : *then;
      const double rate = (from.digits - now.digits) / (now.products - from.products);
      to_come = rate > 0 ? now.digits / rate : HUGE_VAL;
    }
    looks_.push_back(now);
  }

  const bool on_trial = spent_ < std::max(trial_, tuning::least_budget * costs_.direct);
  if (!asked_ && !on_trial && !(spent_ + cost(width, size, to_come) < tuning::worthwhile * costs_.direct)) return 0;
  const double steps = std::max(std::min(to_come, 0.7 * products_) / 2, 2 * rayleigh_ritz / cost(width, size, 1));
  return std::min(std::max<Index>(std::lround(std::min(steps, products_ / 2.0)), 1), ((most_ - size) / width) - 1);
}

}  // namespace tegula::detail
