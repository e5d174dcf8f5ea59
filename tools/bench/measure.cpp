#include "measure.hpp"

#include <strings.h>

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tegula/error.hpp>

#include "gemm.hpp"
#include "timing.hpp"

namespace bench {
namespace {

std::vector<Contender> chosen_contenders(const Problem& problem) {
  const Options& options = problem.platform.options;
  std::vector<Contender> contenders = options.job->contenders(problem);
  if (options.only.empty()) return contenders;
  std::erase_if(contenders, [&](const Contender& contender) {
    return std::ranges::none_of(options.only, [&](const std::string& name) {
      return strcasecmp(name.c_str(), contender.library.c_str()) == 0 ||
             strcasecmp(name.c_str(), contender.routine.c_str()) == 0;
    });
  });
  if (contenders.empty()) throw tg::InvalidArgument("--only names no library or routine that runs this job here");
  return contenders;
}

std::string describe(const std::vector<Knob>& knobs, const Tuning& tuning) {
  std::vector<std::string> parts;
  parts.reserve(knobs.size());
  for (std::size_t k = 0; k < knobs.size(); ++k) parts.push_back(fmt::format("{} {}", knobs[k].name, tuning[k]));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe(const tg::Report& report) {
  return fmt::format("{}, tile {}x{}, grid {}x{}{}", report.method, report.tile.rows, report.tile.cols,
                     report.grid.rows, report.grid.cols, report.tf32 ? ", TF32" : "");
}

/// A contender that is warmed up, and what its rounds have given.
class Runner {
 public:
  Runner(const Problem& problem, Contender contender)
      : problem_(problem), contender_(std::move(contender)), warm_(warm_up(problem, contender_)) {
    result_ = {contender_.library, contender_.routine, describe(contender_.knobs, warm_.tuning), warm_.memory,
               contender_.apart};
  }

  void run_round() {
    let_threads_settle();
    if (!result_.memory) problem_.platform.context.free_caches();
    const auto meter = result_.memory ? nullptr : std::make_unique<MemoryMeter>();
    const auto trial = contender_.make_trial(warm_.tuning);
    result_.samples.push_back(seconds_per_call(problem_.platform.ranks, *trial));
    if (meter) result_.memory = read_memory(problem_, *meter);
    if (result_.passed()) result_.remark = trial->remark();  // That of a round that failed is kept.
    result_.error = worse(result_.error, trial->error());
    result_.report = trial->report();
    if (!result_.report) return;
    for (const auto& [name, seconds] : result_.report->stages) stage_samples_[name].push_back(seconds);
  }

  [[nodiscard]] Result result(double flops) const {
    Result summary = result_;
    summary.seconds = median(summary.samples);
    summary.gflops = flops / summary.seconds / 1e9;
    if (!summary.report) return summary;
    summary.tuning = describe(*summary.report);
    summary.stages = summary.report->stages;
    for (auto& [name, seconds] : summary.stages) seconds = median(stage_samples_.at(name));
    return summary;
  }

 private:
  const Problem& problem_;
  Contender contender_;
  WarmUp warm_;
  Result result_;
  std::map<std::string, std::vector<double>> stage_samples_;
};

void set_ratios(std::vector<Result>& results) {
  const auto ours = std::ranges::find(results, our_library, &Result::library);
  if (ours == results.end()) return;
  for (Result& peer : results) {
    const auto beats_it = [&](const Result& other) {
      return other.library == peer.library && other.apart == peer.apart && other.seconds < peer.seconds;
    };
    if (peer.library != our_library && std::ranges::none_of(results, beats_it))
      peer.ratio = peer.seconds / ours->seconds;
  }
}

}  // namespace

Measurement measure(const Problem& problem) {
  const Platform& platform = problem.platform;
  std::vector<Contender> contenders = chosen_contenders(problem);

  // Tegula warms up first and from empty caches, so that what it keeps for reuse counts as its memory.
  platform.context.free_caches();
  std::vector<Runner> runners;
  runners.reserve(contenders.size());
  for (Contender& contender : contenders) runners.emplace_back(problem, std::move(contender));
  const Yardstick yardstick = gemm_yardstick(problem);
  Runner gemm(problem, yardstick.contender);

  // Taking turns lets a drift in the machine's speed fall on all alike.
  for (int round = 0; round < platform.options.repeats; ++round) {
    for (Runner& runner : runners) runner.run_round();
    gemm.run_round();
  }

  const auto [m, n] = problem.shape;
  const double flops =
      static_cast<double>(problem.count) * platform.options.job->flops(static_cast<double>(m), static_cast<double>(n));
  Measurement measurement{problem.type, problem.shape, gemm.result(yardstick.flops), {}};
  for (const Runner& runner : runners) measurement.results.push_back(runner.result(real_flops(problem.type, flops)));
  set_ratios(measurement.results);
  return measurement;
}

}  // namespace bench
