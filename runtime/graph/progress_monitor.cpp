#include "runtime/graph/progress_monitor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <tegula/error.hpp>

namespace tegula::detail {
namespace {

thread_local bool reporting = false;

}  // namespace

ProgressMonitor::ProgressMonitor(ContextImpl& context, std::string_view routine, const GraphState& state)
    : context_(&context),
      routine_(routine),
      state_(&state),
      cancels_before_(context.cancels_heeded),
      start_(context.progress().callback ? Clock::now() : Clock::time_point()) {}

void ProgressMonitor::expect(double flops) {
  base_ = fraction().value_or(0);
  flops_before_ = state_->flops;
  flops_to_come_ = context_->stands_for_all() ? flops : flops / context_->ranks().size();
}

// Formulas leave out terms of lower order, so the last tenth is approached and never reached.
std::optional<double> ProgressMonitor::fraction() const {
  if (!base_) return std::nullopt;
  const double done = flops_to_come_ > 0 ? (state_->flops - flops_before_) / flops_to_come_ : 0;
  const double share = done <= 0.9 ? done : 1 - (0.01 / (done - 0.8));
  return std::min(*base_ + ((1 - *base_) * share), 0.999);
}

void ProgressMonitor::poll(std::string_view stage) {
  if (const auto& [callback, interval] = context_->progress(); callback) {
    if (const double elapsed = seconds(Clock::now() - start_); elapsed >= reported_at_ + interval) {
      reported_at_ = elapsed;
      reporting = true;
      const std::unique_ptr<bool, void (*)(bool*)> lower(&reporting, [](bool* flag) { *flag = false; });
      callback({routine_, stage, elapsed, fraction()});
    }
  }
  if (const unsigned cancels = context_->cancels; cancels != cancels_before_) {
    context_->cancels_heeded = cancels;
    throw Cancelled(fmt::format("{}: cancelled", routine_));
  }
}

bool ProgressMonitor::inside_callback() { return reporting; }

}  // namespace tegula::detail
