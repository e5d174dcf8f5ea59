// Runs the contenders of one problem against each other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job.hpp"
#include "warm_up.hpp"

namespace bench {

/// LAPACK's threshold for its test ratios.
inline constexpr double error_limit = 30;

struct Result {
  std::string library;
  std::string routine;
  std::string tuning;
  std::optional<Memory> memory;
  bool apart = false;
  std::string remark{};
  std::optional<tg::Report> report{};
  std::vector<double> samples{};    ///< Seconds per call, one for each round.
  double seconds = 0;               ///< Their median.
  std::vector<tg::Stage> stages{};  ///< Tegula's, each with its median time.
  double gflops = 0;
  double error = 0;  ///< The worst of all rounds.
  /// Its time over Tegula's, if this is the fastest routine of a peer, or one that stands apart.
  std::optional<double> ratio{};

  [[nodiscard]] bool passed() const { return error < error_limit; }
};

struct Measurement {
  Type type;
  Shape shape;
  Result gemm;
  std::vector<Result> results;
};

/// Collective, and the same on all ranks.
Measurement measure(const Problem& problem);

}  // namespace bench
