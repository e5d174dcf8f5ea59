// What takes the tasks of a graph: StarPU's workers, the calling thread, the caller's stream, or the accounts of a dry
// run.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "runtime/comm/broadcast_tree.hpp"
#include "runtime/graph/task.hpp"

namespace tegula::detail {

class Executor {
 public:
  Executor() = default;
  virtual ~Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  Executor(Executor&&) = delete;
  Executor& operator=(Executor&&) = delete;

  /// If not, the workers take this task and the rest of the graph.
  virtual bool accepts(const Body& /*body*/, const Arguments& /*arguments*/) { return true; }
  /// The task may run on any rank.
  virtual void submit(Priority priority, Body& body, const Arguments& arguments) = 0;
  /// Only for an executor that sends.
  virtual void broadcast(Priority /*priority*/, const Patch& /*window*/, const BroadcastTree& /*tree*/) {}
  /// Returns when this rank has no task or message left. Unless `monitored`, it reports no progress meanwhile.
  virtual void drain(bool /*monitored*/) {}
  virtual void next_stage(std::string_view /*name*/) {}

  /// The owner forgets who has copies of the tile, and those ranks free theirs once their tasks have run.
  virtual void drop_copies(Tile& /*tile*/) {}
  void drop_all_copies() {
    for (const auto& copied : copied_) {
      if (const auto tile = copied.lock()) drop_copies(*tile);
    }
    copied_.clear();
  }
  [[nodiscard]] bool may_have_copies() const { return !copied_.empty(); }

 protected:
  /// Most such tiles are workspace, and gone long before the graph ends.
  void note_copied(const std::shared_ptr<Tile>& tile) {
    if (copied_.size() == copied_.capacity()) {
      std::erase_if(copied_, [](const auto& copied) { return copied.expired(); });
      copied_.reserve(2 * copied_.size());
    }
    copied_.push_back(tile);
  }

 private:
  std::vector<std::weak_ptr<Tile>> copied_;
};

}  // namespace tegula::detail
