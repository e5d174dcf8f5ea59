#include "interop/c/results.hpp"

#include <limits>

namespace tegula::c {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// Zeros, but for the method, the tile and the grid, which results and costs share.
template <class Out, class From>
Out with_method_and_layout(const From& from) {
  Out out{};
  from.method.copy(out.method, sizeof out.method - 1);
  out.tile_rows = from.tile.rows;
  out.tile_cols = from.tile.cols;
  out.grid_rows = from.grid.rows;
  out.grid_cols = from.grid.cols;
  return out;
}

}  // namespace

void describe(const Report& report, tegula_result* result) {
  if (result == nullptr) return;
  *result = with_method_and_layout<tegula_result>(report);
  result->seconds = report.seconds;
  result->memory = report.most_memory;
  result->bytes_sent = report.bytes_sent;
  result->rank = result->refinements = -1;
  result->rcond = result->error_bound = result->backward_error = unknown;
}

void describe(const SolveInfo& info, tegula_result* result) {
  if (result == nullptr) return;
  describe(info.report(), result);
  result->rank = info.rank();
  result->refinements = info.refinements();
  result->rcond = info.rcond();
  result->error_bound = info.error_bound();
  result->backward_error = info.backward_error();
}

tegula_cost cost_of(const Plan& plan) {
  const Plan::Load total = plan.whole.total();
  auto cost = with_method_and_layout<tegula_cost>(plan);
  cost.seconds = plan.whole.forecast ? plan.whole.forecast->seconds : unknown;
  cost.memory = plan.whole.most().memory;
  cost.total_memory = total.memory;
  cost.bytes_sent = total.bytes_sent;
  cost.messages = total.messages;
  cost.flops = total.flops;
  return cost;
}

}  // namespace tegula::c
