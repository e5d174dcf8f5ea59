// Taking times, and summing them up.
#pragma once

#include <vector>

#include "job.hpp"

namespace bench {

/// The time of a call on the slowest rank. A short call is repeated, and gives its mean. Collective.
double seconds_per_call(const Ranks& ranks, Trial& trial);

/// Waits until the idle threads of the last contender have stopped spinning.
void let_threads_settle();

double median(std::vector<double> samples);

/// The range over the median.
double spread(const std::vector<double>& samples);

}  // namespace bench
