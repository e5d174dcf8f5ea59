// What a call would take, found by walking its graph. Nothing is computed, and no tile is allocated.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <tegula/context.hpp>
#include <tegula/distribution.hpp>
#include <tegula/machine.hpp>

namespace tegula {

/// Each with its default method, on a moved `Matrix`.
enum class Routine { qr, cholesky, lu, solve, eigh, svd, ldl };

struct PlanOptions {
  Type type = Type::f64;
  /// By default those of the grid, or one.
  int ranks = any_count;
  Grid grid{};
  TileSize tile{};
  /// The cores and GPUs of each rank. A `machine` has its own.
  int cpus = 1;
  int gpus = 0;
  /// Also the thin Q, the eigenvectors, or the thin U and V^H.
  bool vectors = false;
  Index right_hand_sides = 1;
  /// Walks only what this rank would, which is far quicker on a large grid. The other ranks' loads and the critical
  /// paths are then zero.
  std::optional<int> rank{};
  /// Of the walk itself.
  std::function<void(const Progress&)> progress{};
  /// Asks for a forecast, which needs the walk of all ranks.
  std::optional<Machine> machine{};
};

/// Where the entries matter, it assumes that nothing deflates, that pivots lie anywhere, and that a square system is
/// regular and not Hermitian. Outside a `Forecast`, seconds are nominal: they only compare plans.
struct Plan {
  struct Load {
    /// The most bytes of tiles at any time, the input's included. Most runs take less; least squares, a fifth more.
    Index memory = 0;
    Index tasks = 0;
    double flops = 0;
    double seconds = 0;  ///< Of the tasks, one after another.
    Index messages = 0;
    Index bytes_sent = 0;
    Index bytes_received = 0;
  };

  /// The longest chain of tasks and messages, each of which waits for the one before.
  struct Path {
    Index tasks = 0;
    double flops = 0;
    double seconds = 0;
    Index messages = 0;
  };

  /// From a replay of the graph on a model of the machine.
  struct Forecast {
    /// Where time goes along the chain of tasks and messages that ends last.
    enum class Limit {
      workers,        ///< Tasks wait for a free one.
      critical_path,  ///< Tasks run, one after another.
      network,        ///< Messages and collectives queue and travel.
      bus,            ///< The same for copies to, from and between GPUs.
      submission,     ///< Tasks wait for the thread that submits them.
    };

    double seconds = 0;  ///< Of a stage, from the end of the one before.
    /// Of all the workers together. A stage counts the flops of its tasks, and the whole call those of the method.
    double gemm_share = 0;
    Limit limit = Limit::workers;  ///< That which takes the most.
    double limit_share = 0;
  };

  /// A stage, or the whole call.
  struct TEGULA_API Part {
    std::string name;
    std::vector<Load> ranks;
    Path critical_path;  ///< Of a stage, what it adds to that of the stages before, beside which it may run.
    std::optional<Forecast> forecast{};

    /// Each figure's sum, and its largest, over the ranks.
    [[nodiscard]] Load total() const;
    [[nodiscard]] Load most() const;
    /// The busiest rank's flops over the mean.
    [[nodiscard]] double imbalance() const;
    /// The workers that it can keep busy: the seconds of all tasks over those of the critical path.
    [[nodiscard]] double parallelism() const;
  };

  std::string method;
  TileSize tile;
  Grid grid;
  Part whole;
  std::vector<Part> stages;
  /// The tasks that the walk looked at. With `PlanOptions::rank`, that is the cost of this rank's submission.
  Index walked = 0;
  /// How often the call waits until all ranks have run all their tasks.
  Index waits = 0;
  /// The most ranks that one rank sends the same tile to.
  Index fan_out = 0;
};

/// Local; it needs no context and no MPI. The time is in proportion to `walked`.
TEGULA_API Plan plan(Routine routine, Index rows, Index cols, const PlanOptions& options = {});

}  // namespace tegula
