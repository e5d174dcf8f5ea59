// The caller's part in a call while it runs: it is told of the progress, and may cancel.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/context/context_impl.hpp"
#include "runtime/graph/state.hpp"

namespace tegula::detail {

/// Only for the calling thread.
class ProgressMonitor {
 public:
  ProgressMonitor(ContextImpl& context, std::string_view routine, const GraphState& state);

  /// About so many flops, on all ranks together, are still to come. It may be said again when more is known.
  void expect(double flops);
  /// For work that is not counted in flops.
  void reach(double fraction) { base_ = fraction; }

  /// Reports if that is due. Throws `Cancelled`, or what the callback throws, on this rank alone.
  void poll(std::string_view stage = {});

  /// Whether this thread is running a callback.
  static bool inside_callback();

 private:
  [[nodiscard]] std::optional<double> fraction() const;

  ContextImpl* context_;
  std::string_view routine_;
  const GraphState* state_;
  unsigned cancels_before_;
  Clock::time_point start_;
  double reported_at_ = 0;
  std::optional<double> base_;  ///< The fraction when `flops_before_` were done.
  double flops_before_ = 0;
  double flops_to_come_ = 0;
};

}  // namespace tegula::detail
