// Takes the tasks of a context for a dry run, and keeps the accounts of a run that never happens.
#pragma once

#include <memory_resource>
#include <optional>
#include <queue>
#include <string_view>

#include <tegula/plan.hpp>

#include "runtime/comm/broadcast_tree.hpp"
#include "runtime/graph/task.hpp"

namespace tegula::detail {

class Forecaster;

class Planner {
 public:
  /// The options have nothing left to choose.
  explicit Planner(const PlanOptions& options);
  ~Planner();
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;
  Planner(Planner&&) = delete;
  Planner& operator=(Planner&&) = delete;

  /// Tells `copied` of each tile that gets its first copy. Returns the flops, if they are in its accounts.
  double submit(Priority priority, const Body::Traits& traits, const Arguments& arguments,
                const std::function<void(const std::shared_ptr<Tile>&)>& copied);

  // As in `Executor`.
  void broadcast(Tile& tile, const BroadcastTree& tree);
  static void drop_copies(Tile& tile);
  void wait();
  void next_stage(std::string_view name);

  /// All ranks reduce or broadcast so many bytes.
  void collective(std::size_t bytes);

  /// What has been submitted since the last time. Tiles that are alive stay in the accounts.
  Plan take();

 private:
  struct Shadow;

  /// Tiles that have been let go of, but whose tasks may still be pending: up to when, and their bytes.
  using Lingering = std::priority_queue<std::pair<Index, Index>, std::vector<std::pair<Index, Index>>, std::greater<>>;

  struct Rank {
    Index own_bytes = 0;
    Index other_bytes = 0;  ///< Copies, and what lingers.
    Index submitted = 0;    ///< In the weights of `runtime/graph/submission_window.hpp`.
    Lingering own_lingering;
    Lingering copies_lingering;

    void release(Lingering& tiles, Index before = INT64_MAX);
  };

  [[nodiscard]] bool follows(int rank) const { return only_.value_or(rank) == rank; }
  Plan::Load& load(int rank) { return stages_.back().ranks[static_cast<std::size_t>(rank)]; }
  Rank& state(int rank) { return ranks_[static_cast<std::size_t>(rank)]; }
  Shadow& shadow_of(Tile& tile);
  /// When a copy arrives. Adds to the weight if no task has read it yet.
  Plan::Path fetch(Shadow& tile, int to, Index& weight);
  /// The sender has the tile from the time `since`, and `earlier` sends of it go first.
  void send(Shadow& tile, int from, int to, const Plan::Path& since, Index earlier);
  void advance(int rank, Index weight);
  void close_stage();

  std::pmr::unsynchronized_pool_resource arena_;  ///< For shadows, of which a walk may make a billion.
  std::unique_ptr<Forecaster> forecaster_;        ///< If there is a machine.
  Index task_weight_;
  bool gpus_;
  std::optional<int> only_;
  std::vector<Rank> ranks_;
  std::vector<Plan::Part> stages_;
  Index walked_ = 0;
  Index waits_ = 0;
  Index fan_out_ = 0;
  Plan::Path floor_;  ///< No task starts before it.
  Plan::Path longest_;
  Plan::Path before_stage_;
  Plan::Path before_plan_;
};

}  // namespace tegula::detail
