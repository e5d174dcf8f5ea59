// The leaves of a reduction over a column of tiles.
#pragma once

#include <algorithm>
#include <map>

#include "tiles/tiled.hpp"

namespace tegula::detail {

/// The blocks of a column of tiles, for a tree of the given width. All those of another rank are stood in for by one,
/// since only its top rows can reach this rank.
template <Scalar T>
Windows<T> leaves_of(Graph& graph, const Tiled<T>& column, Index width) {
  column.drop_copies(graph);
  const Range all{0, column.cols()};
  const Ranges rows = column.row_ranges();
  std::map<int, Index> heights;
  for (const Range i : rows) heights[column.owner(i, all)] += i.size();

  Windows<T> blocks;
  for (const Range i : rows) {
    if (const int owner = column.owner(i, all); graph.involves(owner)) {
      blocks.push_back(column(i, all));
    } else if (const Index height = std::exchange(heights[owner], 0); height > 0) {
      blocks.push_back(workspace<T>(std::min(height, width), all.end, owner));
    }
  }
  return blocks;
}

}  // namespace tegula::detail
