// The steps of a factorization: a panel, and then the update of the columns after it.
#pragma once

#include <algorithm>

#include "tiles/tiled.hpp"

namespace tegula::detail {

// Earlier steps go first, which bounds the copies of panels that are alive. The next panel, and the update that it
// waits for, overtake the rest of the step. Each may also use the priority above it.
inline int update_priority(std::size_t step) { return -4 * static_cast<int>(step); }
inline int panel_priority(std::size_t step) { return update_priority(step) + 6; }
inline int update_priority(std::size_t step, Range panel, Range cols) {
  return cols.begin == panel.end ? panel_priority(step + 1) : update_priority(step);
}

/// The stretches of the diagonal that lie each within one tile.
template <class T>
Ranges diagonal_ranges(const Tiled<T>& a) {
  return common_cuts(a.row_ranges(), a.col_ranges());
}

/// Cuts each stretch into even pieces.
inline Ranges cut_panels(const Ranges& stretches, Index widest) {
  Ranges panels;
  for (const Range stretch : stretches) {
    const Index count = (stretch.size() + widest - 1) / widest;
    const Index width = std::min(widest, (((stretch.size() + count - 1) / count) + 7) / 8 * 8);
    for (const Range panel : even_cuts(stretch, width)) panels.push_back(panel);
  }
  return panels;
}

/// Whether the updates may as well read a panel where it lies: no rank is sent its tiles, and they hold no other panel.
template <class T>
bool stands_alone(const Tiled<T>& a, const Ranges& tiles, Range panel) {
  return a.distribution().grid == Grid{1, 1} && std::ranges::count(tiles, panel) == 1;
}

/// The given columns, from row `first` down.
template <class T>
Tiled<T> below(const Tiled<T>& a, Index first, Range cols) {
  return a.block({first, a.rows()}, cols);
}

}  // namespace tegula::detail
