// The row swaps of a panel of width w (`laswp`), whose pivots are not known when the tasks are submitted.
//
// So the tasks follow a fixed pattern: in each column of tiles, every rank picks out the pivot rows that it has, and
// puts displaced rows of the top block in their place. The picked rows are summed over the ranks.
#pragma once

#include <memory>
#include <vector>

#include "algorithms/parts/panel_strips.hpp"
#include "runtime/graph/future.hpp"

namespace tegula::detail {

/// Applies the plan of a panel's swaps (`codelets/permutation/swap_plan.hpp`) to a C that
/// `PanelStrips::columns_to_update` has given.
template <Scalar T>
class PivotRows {
 public:
  PivotRows(Queue queue, const Window<Index>& plan, const PanelStrips<T>& panel, const Tiled<T>& c);

  /// The first w rows after the swaps, to be worked on.
  [[nodiscard]] const Window<T>& rows() const { return rows_; }
  /// Puts them on top of C.
  void write_back(Queue queue) const;

 private:
  Window<T> top_;
  Window<T> rows_;
};

/// Applies such a plan to the strips themselves, but leaves their first w rows to the caller.
template <Scalar T>
void swap_within_strips(Queue queue, const Window<Index>& plan, const PanelStrips<T>& panel);

/// LAPACK's IPIV, counted from zero.
class SwapList {
 public:
  /// Of so many swaps among so many rows.
  SwapList(Graph& graph, Index count, Index rows);

  /// A column with the swaps from number `first` on, which counts the rows from there too.
  void add(Queue queue, Index first, const Window<Index>& swaps);

  /// In a dry run the pivots lie anywhere.
  Future<std::vector<Index>> result() const;

 private:
  Graph* graph_;
  Index rows_;
  std::shared_ptr<std::vector<Index>> swaps_;
};

}  // namespace tegula::detail
