// What a job gives the harness: a problem's contenders, and how to run and check each.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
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
  /// Collective.
  Problem(const Platform& where, Type entry_type, Shape size);

  /// The relative error that counts as a ratio of one: max(m, n) eps, as in LAPACK's tests. Past 10,000 the order
  /// counts as 100 times its root, or a tall f32 result would pass whatever it held.
  [[nodiscard]] double error_unit() const;

  /// |y - A x| / |A x|, in error units. If y is (A + E) x, that estimates |E| / |A| in the Frobenius norm, since x is
  /// random: so factors are checked by products with vectors alone.
  [[nodiscard]] double error_of_product(const Vector& y) const;

  const Platform& platform;
  Type type;
  Shape shape;
  Index count;  ///< Of the matrices: one, unless the job is for a batch.
  RandomMatrix a;
  RandomMatrix b;  ///< Positive definite, for a generalized eigenproblem.
  Vector x;        ///< Random.
  Vector ax;       ///< A x, computed without any contender.
  /// The job's matrices, if it runs on a GPU: filling them for each call would take longer than the call.
  std::shared_ptr<const DeviceBuffer> device_a;
  std::shared_ptr<const DeviceBuffer> device_b;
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
  /// What else a reader should know about the last run.
  [[nodiscard]] virtual std::string remark() const { return {}; }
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
  /// Gets a ratio of its own, and does not stand for its library even if it is the fastest routine.
  bool apart = false;
};

/// A `make_trial` for a class that is made from a problem, a tuning and copies of `args`.
template <std::derived_from<Trial> Peer, class... Args>
auto maker(const Problem& problem, const Args&... args) {
  return [&problem, args...](const Tuning& tuning) { return std::make_unique<Peer>(problem, tuning, args...); };
}

/// The `library` of Tegula's own contender.
inline constexpr auto our_library = "Tegula";

/// The shapes that a job takes.
enum class Shapes { any, not_wide, square };

struct Job {
  const char* name;
  const char* summary;
  Index default_rows;
  Index (*default_cols)(Index rows) = [](Index rows) { return rows; };
  Type default_type = Type::f64;
  Shapes shapes;
  Structure structure = Structure::general;
  bool harmonic = false;  ///< Whether A is `RandomMatrix::harmonic`.
  bool needs_arpack = false;
  bool generalized = false;  ///< Whether B is an input too.
  bool batched = false;
  bool takes_host_arrays = true;
  /// The knobs for a larger matrix are searched on one that is scaled down to this.
  Index search_order = std::numeric_limits<Index>::max();
  /// The textbook count for real numbers, which stands for every contender.
  double (*flops)(double m, double n);
  /// Tegula comes first. Collective.
  std::vector<Contender> (*contenders)(const Problem&);
};

}  // namespace bench
