#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>

namespace bench {
namespace {

/// Long enough to dwarf the waking of threads and a slice of the scheduler.
constexpr double shortest_sample = 0.05;

/// OpenBLAS spins for about 100 ms after a call, and Intel's OpenMP for 200.
constexpr std::chrono::milliseconds nap{10};
constexpr int most_naps = 25;

}  // namespace

double seconds_per_call(const Ranks& ranks, Trial& trial) {
  using Clock = std::chrono::steady_clock;
  double total = 0;
  int calls = 0;
  while (total < shortest_sample) {
    trial.load();
    ranks.barrier();
    const auto start = Clock::now();
    trial.run();
    total += ranks.max(std::chrono::duration<double>(Clock::now() - start).count());
    ++calls;
  }
  return total / calls;
}

void let_threads_settle() {
  for (int naps = 0; naps < most_naps; ++naps) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(nap);
    const std::chrono::duration<double> burnt(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
    if (burnt < nap / 10) return;
  }
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

double spread(const std::vector<double>& samples) {
  const auto [least, most] = std::ranges::minmax(samples);
  return (most - least) / median(samples);
}

}  // namespace bench
