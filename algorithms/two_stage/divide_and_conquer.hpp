// Divide and conquer for a tridiagonal or a bidiagonal matrix (see `codelets/cpu/merge.hpp`), in two passes.
//
// The first finds all values in O(n^2), level by level, and leaves a rank with the O(n) numbers that say how
// each basis above its leaves follows from the two before. In the second, the rows of a leaf go from there to the root
// without regard to any others. So it sends nothing, and its tasks have the exact sizes that deflation has left.
#pragma once

#include <memory>
#include <vector>

#include "codelets/cpu/merge.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

template <std::floating_point R>
class DivideAndConquer {
 public:
  /// Collective. Waits. `bases` counts those that will be asked for: none, the right one, or both.
  DivideAndConquer(Graph& graph, cpu::Diagonals t, const Distribution& distribution, std::size_t bases);

  /// In no order.
  [[nodiscard]] const std::vector<double>& values() const { return nodes_.back().spectrum.values; }

  /// The vectors of some neighbouring values, given by their places in `values()`. Each basis can be had once.
  Tiled<R> vectors(Graph& graph, cpu::Basis basis, const std::vector<Index>& columns);

 private:
  /// The leaves come first, and the root last.
  struct Node {
    cpu::Spectrum spectrum{};
    std::vector<std::size_t> halves{};
    std::size_t height = 0;
    std::size_t parent = 0;
    bool needed = false;  ///< Whether rows of this rank's go through it.
    std::shared_ptr<cpu::Merge> merge{};
    Windows<R> bases{};
  };

  std::size_t grow(std::size_t first_leaf, std::size_t end_leaf);
  [[nodiscard]] std::vector<std::size_t> tasks_on_leaves(const Graph& graph) const;
  void solve_leaves(Graph& graph, std::size_t bases);
  void merge_level(Graph& graph, std::size_t height);
  [[nodiscard]] int rank(std::size_t turn) const { return ranks_[turn % ranks_.size()]; }

  std::shared_ptr<const cpu::Diagonals> t_;
  std::vector<int> ranks_;
  Index task_columns_;
  Ranges leaves_;
  std::vector<Node> nodes_;
};

}  // namespace tegula::detail
