// Some rows of a basis on their way through the merges of divide and conquer.
#pragma once

#include <span>
#include <vector>

#include "codelets/cpu/merge.hpp"
#include "tiles/loops/queue.hpp"

namespace tegula::detail {

/// Columns stay in the blocks where they were made, and those that are zero in these rows are nowhere.
template <std::floating_point R>
class BasisRows {
 public:
  BasisRows(Queue queue, Window<R> leaf);

  /// Its columns so far are those of the merge from `first` on. With `wanted`, other columns may be left out.
  void mix(const cpu::Mixing& mixing, Index first, Index task_columns, const std::vector<Index>* wanted);

  /// Copies the given columns side by side. A negative one is zero.
  void write(std::span<const Index> columns, const Window<R>& to) const;

 private:
  struct Place {
    Index block = -1;
    Index column = 0;
  };

  Queue queue_;
  Index rows_;
  int owner_;
  Windows<R> blocks_;
  std::vector<Place> places_;
};

}  // namespace tegula::detail
