#include "tools/cli/summary.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <string>
#include <vector>

namespace tegula::cli {
namespace {

/// LAPACK's tests pass a ratio under this.
constexpr double accurate_ratio = 30;

std::string to_text(Grid grid) { return fmt::format("{}x{}", grid.rows, grid.cols); }

std::string as_json(const Summary& summary) {
  const Report& report = summary.report;
  nlohmann::ordered_json object{{"routine", summary.routine},
                                {"method", report.method},
                                {"type", name(summary.type)},
                                {"m", summary.rows},
                                {"n", summary.cols},
                                {"tile", report.tile.cols},
                                {"tile_rows", report.tile.rows},
                                {"grid", to_text(report.grid)},
                                {"tf32", report.tf32},
                                {"seconds", report.seconds},
                                {"tasks", {{"cpu", report.cpu_tasks}, {"cuda", report.cuda_tasks}}},
                                {"bytes_sent", report.bytes_sent}};
  for (const auto& [stage, seconds] : report.stages) object["stages"][stage] = seconds;
  if (summary.count) object["count"] = *summary.count;
  if (summary.first) object["first"] = *summary.first;
  if (summary.rank) object["rank"] = *summary.rank;
  if (summary.rcond) object["rcond"] = *summary.rcond;
  if (summary.refinements) object["refinements"] = *summary.refinements;
  if (!summary.fallback.empty()) object["fallback"] = summary.fallback;
  for (const Residual& residual : summary.residuals) object["residuals"][std::string(residual.name)] = residual.ratio;
  return object.dump() + '\n';
}

std::string as_comments(const Summary& summary) {
  const Report& report = summary.report;
  std::string text = fmt::format("# {} of {} x {} {}: method {}, tile {} x {}, grid {}, {:.3g} s\n", summary.routine,
                                 summary.rows, summary.cols, name(summary.type), report.method, report.tile.rows,
                                 report.tile.cols, to_text(report.grid), report.seconds);
  std::vector<std::string> findings;
  if (summary.count) findings.push_back(fmt::format("count {}", *summary.count));
  if (summary.first) findings.push_back(fmt::format("first {}", *summary.first));
  if (summary.rank) findings.push_back(fmt::format("rank {}", *summary.rank));
  if (summary.rcond) findings.push_back(fmt::format("rcond {:.3g}", *summary.rcond));
  if (summary.refinements) findings.push_back(fmt::format("refinements {}", *summary.refinements));
  if (!findings.empty()) text += fmt::format("# {}\n", fmt::join(findings, ", "));
  for (const auto& [what, ratio] : summary.residuals) {
    text += fmt::format("# {} ratio {:.3g} ({} {})\n", what, ratio,
                        ratio < accurate_ratio ? "accurate: under" : "INACCURATE: not under", accurate_ratio);
  }
  return text;
}

}  // namespace

void print_summary(const Launch& launch, const Summary& summary, bool json) {
  if (json) {
    launch.print(as_json(summary));
  } else if (!summary.residuals.empty()) {
    launch.print(as_comments(summary));
  }
}

}  // namespace tegula::cli
