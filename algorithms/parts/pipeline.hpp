// Jobs that each go through a row of blocks from left to right, one close behind another.
#pragma once

#include "algorithms/parts/entrywise.hpp"

namespace tegula::detail {

/// The jobs are dealt to the ranks, a few at a time, and the blocks flow from each rank to the next.
template <Scalar T>
class Pipeline {
 public:
  /// The blocks are workspace on the first rank. A rank takes `turn` jobs in a row.
  Pipeline(Graph& graph, Windows<T> blocks, std::vector<int> ranks, std::size_t turn)
      : graph_(&graph), blocks_(std::move(blocks)), ranks_(std::move(ranks)), turn_(turn) {}

  [[nodiscard]] int rank_of(std::size_t job) const { return ranks_[job / turn_ % ranks_.size()]; }
  /// Each lies where the last job that has reached it ran.
  [[nodiscard]] const Windows<T>& blocks() const { return blocks_; }

  /// Calls `submit(queue, k)` for the blocks from `first` on, each once it is on the job's rank. Its tasks must
  /// stay there.
  void run(std::size_t job, std::size_t first, const auto& submit) {
    const int rank = rank_of(job);
    const std::size_t round = job / turn_ / ranks_.size();
    // Once a turn has begun, its blocks are where they belong.
    for (std::size_t k = first; k < blocks_.size() && (graph_->involves(rank) || job % turn_ == 0); ++k) {
      // The next rank waits for the first blocks, so the jobs of a turn advance together. The cores of a lone rank are
      // a little faster with one job after another.
      const Queue queue = in_turn(*graph_, job + (ranks_.size() > 1 ? (round * blocks_.size()) + k : 0));
      if (blocks_[k].owner() != rank) {
        const Window<T> before = std::exchange(blocks_[k], workspace<T>(blocks_[k].rows, blocks_[k].cols, rank));
        send(queue, before, blocks_[k]);
      }
      if (graph_->involves(rank)) submit(queue, k);
    }
  }

 private:
  Graph* graph_;
  Windows<T> blocks_;
  std::vector<int> ranks_;
  std::size_t turn_;
};

}  // namespace tegula::detail
