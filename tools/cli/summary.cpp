#include "tools/cli/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <tegula/error.hpp>

namespace tegula::cli {
namespace {

/// LAPACK's tests pass a ratio under this.
constexpr double accurate_ratio = 30;

std::map<Status, std::vector<Index>> failures_by_status(const BatchInfo& batch) {
  std::map<Status, std::vector<Index>> places;
  for (const Index k : batch.failures()) places[batch.statuses()[k]].push_back(k);
  return places;
}

std::string_view meaning(Status status) {
  switch (status) {
    case Status::ok: return "done";
    case Status::not_finite: return "NaN or an infinity in the input";
    case Status::not_hermitian: return "not Hermitian (--uplo reads one triangle only)";
    case Status::not_converged: return "not converged";
    case Status::singular: return "singular or rank-deficient to working precision";
    case Status::overflow: return "a result overflows";
    case Status::not_positive_definite: return "not positive definite";
  }
  return name(status);
}

/// JSON has no infinity.
double finite(double x) { return std::min(x, std::numeric_limits<double>::max()); }

std::string as_json(const Summary& summary) {
  const Report& report = summary.report;
  nlohmann::ordered_json object{{"routine", summary.routine},
                                {"method", report.method},
                                {"type", name(summary.type)},
                                {"m", summary.rows},
                                {"n", summary.cols},
                                {"tile", report.tile.cols},
                                {"tile_rows", report.tile.rows},
                                {"grid", grid_name(report.grid)},
                                {"tf32", report.tf32},
                                {"seconds", report.seconds},
                                {"tasks", {{"cpu", report.cpu_tasks}, {"cuda", report.cuda_tasks}}},
                                {"bytes_sent", report.bytes_sent},
                                {"messages", report.messages},
                                {"memory", report.memory},
                                {"most_memory", report.most_memory}};
  const auto& [panel, bandwidth, packed] = report.schedule;
  object["schedule"] = {{"panel", panel}, {"bandwidth", bandwidth}, {"packed", packed}};
  for (const auto& [stage, seconds] : report.stages) object["stages"][stage] = seconds;
  if (summary.batch) {
    object["batch"] = summary.batch->statuses().size();
    object["failures"] = nlohmann::json::object();
    for (const auto& [status, places] : failures_by_status(*summary.batch))
      object["failures"][std::string(name(status))] = places;
  }
  if (report.method == "jacobi") object["sweeps"] = report.sweeps;
  if (report.krylov_steps > 0) object["krylov_steps"] = report.krylov_steps;
  if (report.real_arithmetic) object["real_arithmetic"] = true;
  if (summary.count) object["count"] = *summary.count;
  if (summary.first) object["first"] = *summary.first;
  if (summary.pairs) object["pairs"] = *summary.pairs;
  if (const auto& signs = summary.inertia) object["inertia"] = {signs->positive, signs->negative, signs->zero};
  if (summary.rank) object["rank"] = *summary.rank;
  if (summary.rcond) object["rcond"] = *summary.rcond;
  if (summary.error_bound) object["error_bound"] = finite(*summary.error_bound);
  if (summary.backward_error) object["backward_error"] = finite(*summary.backward_error);
  if (summary.refinements) object["refinements"] = *summary.refinements;
  if (!summary.fallback.empty()) object["fallback"] = summary.fallback;
  for (const Residual& residual : summary.residuals)
    object["residuals"][std::string(residual.name)] = finite(residual.ratio);
  return object.dump() + '\n';
}

std::string as_comments(const Summary& summary) {
  const Report& report = summary.report;
  std::string text = fmt::format("# {} of {} x {} {}: method {}, tile {} x {}, grid {}, {:.3g} s\n", summary.routine,
                                 summary.rows, summary.cols, name(summary.type), report.method, report.tile.rows,
                                 report.tile.cols, grid_name(report.grid), report.seconds);
  std::vector<std::string> findings;
  if (summary.batch) findings.push_back(fmt::format("batch {}", summary.batch->statuses().size()));
  if (report.method == "jacobi") findings.push_back(fmt::format("sweeps {}", report.sweeps));
  if (summary.count) findings.push_back(fmt::format("count {}", *summary.count));
  if (summary.first) findings.push_back(fmt::format("first {}", *summary.first));
  if (summary.pairs) findings.push_back(fmt::format("pairs {}", *summary.pairs));
  if (const auto& signs = summary.inertia)
    findings.push_back(fmt::format("inertia {} {} {}", signs->positive, signs->negative, signs->zero));
  if (summary.rank) findings.push_back(fmt::format("rank {}", *summary.rank));
  if (summary.rcond) findings.push_back(fmt::format("rcond {:.3g}", *summary.rcond));
  if (summary.refinements) findings.push_back(fmt::format("refinements {}", *summary.refinements));
  if (!findings.empty()) text += fmt::format("# {}\n", fmt::join(findings, ", "));
  if (summary.error_bound && summary.backward_error)
    text += fmt::format("# error bound {:.2g}, backward error {:.2g}\n", *summary.error_bound, *summary.backward_error);
  for (const auto& [what, ratio] : summary.residuals) {
    text += fmt::format("# {} ratio {:.3g} ({} {})\n", what, ratio,
                        ratio < accurate_ratio ? "accurate: under" : "INACCURATE: not under", accurate_ratio);
  }
  return text;
}

}  // namespace

std::string grid_name(Grid grid) { return fmt::format("{}x{}", grid.rows, grid.cols); }

void print_summary(const Launch& launch, const Summary& summary, bool json) {
  if (json) {
    launch.print(as_json(summary));
  } else if (!summary.residuals.empty()) {
    launch.print(as_comments(summary));
  }
}

void expect_no_failures(const BatchInfo& batch) {
  constexpr std::size_t most_listed = 100;
  const std::size_t failed = batch.failures().size();
  if (failed == 0) return;
  std::string text = fmt::format("{} of {} matrices failed, counted from zero:", failed, batch.statuses().size());
  for (const auto& [status, places] : failures_by_status(batch)) {
    const std::size_t listed = std::min(places.size(), most_listed);
    text += fmt::format("\n  {}: {}", meaning(status), fmt::join(std::span(places).first(listed), " "));
    if (listed < places.size()) text += fmt::format(" and {} more, which --json lists", places.size() - listed);
  }
  throw NumericalError(text);
}

}  // namespace tegula::cli
