// tegula plan
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <climits>
#include <string>

#include "tools/cli/commands.hpp"
#include "tools/cli/machine_file.hpp"
#include "tools/cli/progress.hpp"
#include "tools/cli/summary.hpp"

namespace tegula::cli {
namespace {

/// Three digits, and a decimal prefix.
std::string prefixed(double value, std::string_view unit = "") {
  std::string_view prefixes = " kMGTPEZ";
  for (; value >= 999.5 && prefixes.size() > 1; value /= 1000) prefixes.remove_prefix(1);
  const std::string suffix = std::string(prefixes.substr(0, prefixes.front() == ' ' ? 0 : 1)).append(unit);
  return fmt::format("{:.3g}{}{}", value, unit.empty() ? "" : " ", suffix);
}

std::string prefixed(Index value, std::string_view unit = "") { return prefixed(static_cast<double>(value), unit); }

/// With `one` rank, what needs them all is left out.
std::string plan_table(const Plan& plan, bool one) {
  const auto line = [one](const std::array<std::string, 11>& cells) {
    std::string text = fmt::format("{:26}", cells[0]);
    for (std::size_t k = 1; k < (one ? 6 : cells.size()); ++k) text += fmt::format(" {:>9}", cells.at(k));
    return text + '\n';
  };
  std::string text = one ? ""
                         : fmt::format("{:26} {:-^49} {:-^19} {:-^29}\n", "", " the most on a rank ", " all ranks ",
                                       " critical path ");
  text += line({"stage", "memory", "sent", "received", "messages", "flops", "sent", "imbalance", "flops", "messages",
                "workers"});
  const auto add = [&](const Plan::Part& part) {
    const Plan::Load most = part.most();
    text +=
        line({part.name, prefixed(most.memory, "B"), prefixed(most.bytes_sent, "B"), prefixed(most.bytes_received, "B"),
              prefixed(most.messages), prefixed(most.flops), prefixed(part.total().bytes_sent, "B"),
              fmt::format("{:.2f}", part.imbalance()), prefixed(part.critical_path.flops),
              prefixed(part.critical_path.messages), part.parallelism() > 0 ? prefixed(part.parallelism()) : "-"});
  };
  if (plan.stages.size() > 1) std::ranges::for_each(plan.stages, add);
  add(plan.whole);
  return text;
}

std::string_view limit_name(Plan::Forecast::Limit limit) {
  constexpr std::array names{"workers", "critical path", "network", "bus", "submission"};
  return names.at(static_cast<std::size_t>(limit));
}

std::string forecast_table(const Plan& plan, const Machine& machine) {
  std::string text =
      fmt::format("\nA forecast for the machine {}, not a measurement.\n\n{:26} {:>9} {:>9}  limited by\n",
                  machine.name, "stage", "seconds", "of GEMM");
  const auto add = [&](const Plan::Part& part) {
    const auto [seconds, share, limit, its_share] = part.forecast.value_or(Plan::Forecast{});
    text += fmt::format("{:26} {:>9.{}f} {:>8.0f}%  {} ({:.0f}%)\n", part.name, seconds, seconds < 10 ? 3 : 1,
                        100 * share, limit_name(limit), 100 * its_share);
  };
  if (plan.stages.size() > 1) std::ranges::for_each(plan.stages, add);
  add(plan.whole);
  return text;
}

nlohmann::ordered_json plan_json(const Plan::Part& part, bool one) {
  const auto figures = [](const Plan::Load& load) -> nlohmann::ordered_json {
    return {{"memory", load.memory},     {"tasks", load.tasks},           {"flops", load.flops},
            {"messages", load.messages}, {"bytes_sent", load.bytes_sent}, {"bytes_received", load.bytes_received}};
  };
  nlohmann::ordered_json object = figures(part.total());
  if (one) return object;
  const Plan::Path& path = part.critical_path;
  object["most"] = figures(part.most());
  object["imbalance"] = part.imbalance();
  object["critical_path"] = {{"tasks", path.tasks}, {"flops", path.flops}, {"messages", path.messages}};
  object["parallelism"] = part.parallelism();
  if (part.forecast) {
    object["seconds"] = part.forecast->seconds;
    object["gemm_share"] = part.forecast->gemm_share;
    object["limit"] = limit_name(part.forecast->limit);
    object["limit_share"] = part.forecast->limit_share;
  }
  return object;
}

/// --cpus and --gpus are of each rank, and replace the machine's.
void set_workers(PlanOptions& options, const PlanRequest& request) {
  const bool shared = options.machine && options.machine->one_node;
  const Index ranks = options.ranks == any_count ? Index{options.grid.rows} * options.grid.cols : options.ranks;
  const Index sharing = shared ? std::clamp<Index>(ranks, 1, INT_MAX) : 1;
  const auto in_all = [&](int each) { return static_cast<int>(std::min<Index>(each * sharing, INT_MAX)); };
  if (request.cpus) (options.machine ? options.machine->cpus : options.cpus) = in_all(*request.cpus);
  if (request.gpus) (options.machine ? options.machine->gpus : options.gpus) = in_all(*request.gpus);
}

}  // namespace

void run_plan(const Launch& launch, const Arguments& args) {
  PlanOptions options = args.plan.options;
  options.type = args.type.value_or(Type::f64);
  options.tile = args.distribution.tile;
  options.grid = args.distribution.grid;
  options.progress = progress_display(launch, args.progress);
  if (args.plan.machine) options.machine = find_machine(*args.plan.machine, options.type);
  set_workers(options, args.plan);
  const Index rows = args.plan.rows;
  const Index cols = args.plan.cols.value_or(rows);
  const Plan found = plan(args.plan.routine, rows, cols, options);
  const std::string_view routine =
      std::ranges::find(routines, args.plan.routine, [](const auto& r) { return r.second; })->first;
  const bool one = options.rank.has_value();

  if (!args.json) {
    launch.print(fmt::format(
        "{} of {} x {} {}: method {}, tile {} x {}, grid {}\nA prediction{}, from a walk of {} tasks.\n\n{}", routine,
        rows, cols, name(options.type), found.method, found.tile.rows, found.tile.cols, grid_name(found.grid),
        one ? fmt::format(" for rank {}", *options.rank) : "", prefixed(found.walked), plan_table(found, one)));
    if (options.machine) launch.print(forecast_table(found, *options.machine));
    return;
  }
  nlohmann::ordered_json object{{"routine", routine},
                                {"method", found.method},
                                {"type", name(options.type)},
                                {"m", rows},
                                {"n", cols},
                                {"tile", found.tile.cols},
                                {"tile_rows", found.tile.rows},
                                {"grid", grid_name(found.grid)},
                                {"ranks", found.whole.ranks.size()},
                                {"walked", found.walked}};
  object["fan_out"] = found.fan_out;
  if (one) object["rank"] = *options.rank;
  object.update(plan_json(found.whole, one));
  for (const Plan::Part& stage : found.stages) object["stages"][stage.name] = plan_json(stage, one);
  if (options.machine) object["machine"] = machine_json(*options.machine);
  launch.print(object.dump() + '\n');
}

}  // namespace tegula::cli
