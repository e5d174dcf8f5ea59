// Turns the tasks of a dry run into the jobs of a replay: each on its worker, and after the transfers of its tiles.
#pragma once

#include <tegula/plan.hpp>

#include "runtime/comm/broadcast_tree.hpp"
#include "runtime/executors/placement.hpp"
#include "runtime/executors/replay.hpp"

namespace tegula::detail {

class Forecaster {
 public:
  /// The host of a rank, or one of its GPUs.
  struct Memory {
    int rank;
    int gpu = devices::host;
    bool operator==(const Memory&) const = default;
  };

  /// The jobs that the next use of a tile must wait for.
  struct History {
    /// Where its entries are, and what brings them there. The first is where they were written.
    std::vector<std::pair<Memory, Replay::Id>> copies;
    std::vector<Replay::Id> readers;  ///< Of the first.

    /// Those on other ranks.
    void drop_copies();
  };

  /// The options have a machine, and nothing left to choose.
  explicit Forecaster(const PlanOptions& options);

  /// There is a history for each argument.
  void submit(Priority priority, const Body::Traits& traits, const Arguments& arguments,
              std::span<History* const> histories, Index weight);
  void broadcast(const Tile& tile, History& history, const BroadcastTree& tree);
  void wait() { replay_.drain(); }
  void collective(std::size_t bytes);
  void next_stage() { replay_.next_stage(); }

  /// Fills in the stages and the whole, whose shares of the GEMM rate go by their tasks. Starts afresh.
  void describe(Plan& plan);

 private:
  struct Ports {
    int out;
    int in;
  };
  struct Device {
    std::array<int, 2> pools;  ///< Products share the device. A panel runs beside them, since it needs little of it.
    Ports bus;
    Ports peer;
  };

  /// The job after which the tile is in a memory.
  Replay::Id fetch(History& tile, std::size_t bytes, Memory to);
  [[nodiscard]] Replay::Job transfer(std::size_t bytes, Memory from, Memory to) const;
  [[nodiscard]] const Device& device(Memory gpu) const;
  [[nodiscard]] double seconds_of(const Machine::Worker& worker, const Body::Traits& traits, double bytes) const;
  [[nodiscard]] Plan::Forecast between(const Replay::Stage& before, const Replay::Stage& stage, double flops) const;

  Machine machine_;
  int ranks_;
  double precision_;  ///< What multiplies the GEMM rates.
  Replay replay_;
  GpuPlacement placement_;
  std::vector<Ports> network_;
  std::vector<Device> devices_;
  std::vector<Replay::Id> after_;
};

}  // namespace tegula::detail
