#include "runtime/graph/progress_monitor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <tegula/error.hpp>

namespace tegula::detail {
namespace {

thread_local bool reporting = false;

}  // namespace

Watch::Watch(Team& team, std::string_view routine, const Ledger& ledger)
    : team_(&team),
      routine_(routine),
      ledger_(&ledger),
      cancels_before_(team.cancels_heeded),
      start_(team.progress().callback ? Clock::now() : Clock::time_point()) {}

void Watch::expect(double flops) {
  base_ = fraction().value_or(0);
  flops_before_ = ledger_->flops;
  flops_to_come_ = team_->stands_for_all() ? flops : flops / team_->ranks().size();
}

// Formulas leave out terms of lower order, so the last tenth is approached and never reached.
std::optional<double> Watch::fraction() const {
  if (!base_) return std::nullopt;
  const double done = flops_to_come_ > 0 ? (ledger_->flops - flops_before_) / flops_to_come_ : 0;
  const double share = done <= 0.9 ? done : 1 - (0.01 / (done - 0.8));
  return std::min(*base_ + ((1 - *base_) * share), 0.999);
}

void Watch::look(std::string_view stage) {
  if (const auto& [callback, interval] = team_->progress(); callback) {
    if (const double elapsed = seconds(Clock::now() - start_); elapsed >= reported_at_ + interval) {
      reported_at_ = elapsed;
      reporting = true;
      const std::unique_ptr<bool, void (*)(bool*)> lower(&reporting, [](bool* flag) { *flag = false; });
      callback({routine_, stage, elapsed, fraction()});
    }
  }
  if (const unsigned cancels = team_->cancels; cancels != cancels_before_) {
    team_->cancels_heeded = cancels;
    throw Cancelled(fmt::format("{}: cancelled", routine_));
  }
}

bool Watch::inside_callback() { return reporting; }

}  // namespace tegula::detail
