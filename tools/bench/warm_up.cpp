#include "warm_up.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "memory_meter.hpp"
#include "timing.hpp"

namespace bench {
namespace {

/// One timing can mislead, so the best few tunings get further ones.
constexpr std::size_t finalists = 3;
constexpr int final_rounds = 2;

struct Attempt {
  WarmUp outcome;
  double seconds = 0;
};

std::optional<Memory> read_memory(const Problem& problem, const MemoryMeter& meter) {
  const Ranks& ranks = problem.platform.ranks;
  const double own = meter.peak().value_or(std::numeric_limits<double>::quiet_NaN());
  const double total = ranks.sum(own);
  if (std::isnan(total) || problem.platform.on_device()) return std::nullopt;
  const auto input = static_cast<double>(bytes_of(problem.type, problem.shape.rows * problem.shape.cols));
  return Memory{total / input, total > 0 ? ranks.max(own) * ranks.count() / total : 1};
}

Attempt attempt(const Problem& problem, const Contender& contender, const Tuning& tuning) {
  const MemoryMeter meter;
  const auto trial = contender.make_trial(tuning);
  const double seconds = seconds_per_call(problem.platform.ranks, *trial);
  return {{tuning, read_memory(problem, meter)}, seconds};
}

void sort_by_time(std::vector<Attempt>& attempts) { std::ranges::sort(attempts, {}, &Attempt::seconds); }

}  // namespace

WarmUp warm_up(const Problem& problem, const Contender& contender) {
  let_threads_settle();
  Tuning middle;
  for (const Knob& knob : contender.knobs) middle.push_back(knob.values[(knob.values.size() - 1) / 2]);
  std::vector attempts{attempt(problem, contender, middle)};

  // One knob at a time, with the others at their best so far.
  for (std::size_t k = 0; k < contender.knobs.size(); ++k) {
    Tuning tuning = attempts.front().outcome.tuning;
    const Index tried = tuning[k];
    for (const Index value : contender.knobs[k].values) {
      tuning[k] = value;
      if (value != tried) attempts.push_back(attempt(problem, contender, tuning));
    }
    sort_by_time(attempts);
  }

  attempts.resize(std::min(attempts.size(), finalists));
  for (int round = 0; round < final_rounds && attempts.size() > 1; ++round)
    for (Attempt& finalist : attempts)
      finalist.seconds = std::min(finalist.seconds, attempt(problem, contender, finalist.outcome.tuning).seconds);
  sort_by_time(attempts);
  return attempts.front().outcome;
}

}  // namespace bench
