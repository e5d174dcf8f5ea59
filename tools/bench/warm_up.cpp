#include "warm_up.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "timing.hpp"

namespace bench {
namespace {

/// One timing can mislead, so the best few tunings get further ones.
constexpr std::size_t finalists = 3;
constexpr int final_rounds = 2;

constexpr Index quick_order = 2000;

struct Attempt {
  WarmUp outcome;
  double seconds = 0;
};

Attempt attempt(const Problem& problem, const Contender& contender, const Tuning& tuning) {
  const MemoryMeter meter;
  const auto trial = contender.make_trial(tuning);
  const double seconds = seconds_per_call(problem.platform.ranks, *trial);
  return {{tuning, read_memory(problem, meter)}, seconds};
}

void sort_by_time(std::vector<Attempt>& attempts) { std::ranges::sort(attempts, {}, &Attempt::seconds); }

Tuning middle_of(const std::vector<Knob>& knobs) {
  Tuning middle;
  for (const Knob& knob : knobs) middle.push_back(knob.values[(knob.values.size() - 1) / 2]);
  return middle;
}

WarmUp search(const Problem& problem, const Contender& contender) {
  std::vector attempts{attempt(problem, contender, middle_of(contender.knobs))};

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

Tuning search_scaled_down(const Problem& problem, const Contender& contender, Index order) {
  if (contender.knobs.empty()) return {};
  const auto [m, n] = problem.shape;
  const auto scaled = [&, larger = std::max(m, n)](Index size) { return std::max<Index>(size * order / larger, 1); };
  const Problem small(problem.platform, problem.type, {scaled(m), scaled(n)});
  for (const Contender& twin : problem.platform.options.job->contenders(small))
    if (twin.library == contender.library && twin.routine == contender.routine) return search(small, twin).tuning;
  return middle_of(contender.knobs);
}

}  // namespace

std::optional<Memory> read_memory(const Problem& problem, const MemoryMeter& meter) {
  const Ranks& ranks = problem.platform.ranks;
  const double own = meter.peak().value_or(std::numeric_limits<double>::quiet_NaN());
  const double total = ranks.sum(own);
  if (std::isnan(total) || problem.platform.on_device()) return std::nullopt;
  const auto input =
      static_cast<double>(bytes_of(problem.type, problem.count * problem.shape.rows * problem.shape.cols));
  return Memory{total / input, total > 0 ? ranks.max(own) * ranks.count() / total : 1};
}

WarmUp warm_up(const Problem& problem, const Contender& contender) {
  let_threads_settle();
  const Options& options = problem.platform.options;
  const Index order = options.job->search_order;
  const auto [least, most] = std::minmax(problem.shape.rows, problem.shape.cols);
  if (options.quick && least > quick_order)
    return {search_scaled_down(problem, contender, std::min(order, quick_order)), std::nullopt};
  if (most <= order) return search(problem, contender);
  return attempt(problem, contender, search_scaled_down(problem, contender, order)).outcome;
}

}  // namespace bench
