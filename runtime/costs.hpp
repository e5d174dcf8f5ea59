// What the scheduler assumes. These are nominal figures for a server core and a data-centre GPU, not measurements: a
// model that learns would force each new shape onto the slowest worker first, and ruin the first run.
// Times are in microseconds, and rates per microsecond.
#pragma once

namespace tegula::detail::costs {

struct Device {
  double overhead;
  double update_flops;
  double panel_flops;  ///< Panels wait on a reduction per column.
  double bytes;
};

inline constexpr Device core{.overhead = 3, .update_flops = 40e3, .panel_flops = 25e3, .bytes = 10e3};
inline constexpr Device gpu{.overhead = 15, .update_flops = 20e6, .panel_flops = 1e6, .bytes = 1e6};

inline constexpr double bus_latency = 10;
inline constexpr double bus_bandwidth = 25e3;

/// With a GPU at hand, a core takes no longer task than this: everything behind it would wait.
inline constexpr double longest_core_task = 2000;

}  // namespace tegula::detail::costs
