// What a job gives the harness: a problem's contenders, and how to run and check each.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tegula/report.hpp>

#include "input.hpp"
#include "platform.hpp"

namespace bench {

class DeviceBuffer;

/// One size and type of a job. It outlives its contenders.
struct Problem {
  Problem(const Platform& where, Type entry_type, Shape size);

  /// The relative error that counts as a ratio of one: max(m, n) eps, as in LAPACK's tests. Past 10,000 the order
  /// counts as 100 times its root, or a tall f32 result would pass whatever it held.
  [[nodiscard]] double error_unit() const;

  const Platform& platform;
  Type type;
  Shape shape;
  RandomMatrix a;
  /// A, if the input lies on a GPU: filling and uploading it for each call would take longer than the call.
  std::shared_ptr<const DeviceBuffer> device_a;
};

/// One routine with its input and workspace. Only one exists at a time. All of it is collective.
class Trial {
 public:
  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  /// Drops the last result and restores the input.
  virtual void load() = 0;
  /// The only part that is timed. Returns when the result is in memory.
  virtual void run() = 0;
  /// The error of the last result, in the problem's error units.
  [[nodiscard]] virtual double error() { return 0; }
  /// What Tegula said of the last run.
  [[nodiscard]] virtual std::optional<tg::Report> report() const { return std::nullopt; }
};

/// A parameter of a peer, and the values that are tried for it, in order of size.
struct Knob {
  std::string name;
  std::vector<Index> values;
};

/// The values that do not exceed `limit`, and `limit` itself in place of those that do.
std::vector<Index> capped(std::vector<Index> values, Index limit);

/// The worse of two errors. NaN is the worst.
inline double worse(double a, double b) { return std::isnan(a) ? a : std::max(b, a); }

/// A value for each knob.
using Tuning = std::vector<Index>;

struct Contender {
  std::string library;
  std::string routine;
  std::function<std::unique_ptr<Trial>(const Tuning&)> make_trial;
  std::vector<Knob> knobs{};
};

/// The `library` of Tegula's own contender.
inline constexpr auto our_library = "Tegula";

struct Job {
  const char* name;
  const char* summary;
  Index default_rows;
  Index (*default_cols)(Index rows);
  bool takes_wide;
  /// The textbook count for real numbers, which stands for every contender.
  double (*flops)(double m, double n);
  /// Tegula comes first. Collective.
  std::vector<Contender> (*contenders)(const Problem&);
};

}  // namespace bench
