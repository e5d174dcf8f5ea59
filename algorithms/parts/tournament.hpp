// Tournament pivoting (Grigori, Demmel and Xiang, 2011). Each strip of a panel of width w nominates the w rows that
// partial pivoting picks from it, and nominees meet in pairs until w are left.
#pragma once

#include "algorithms/parts/panel_strips.hpp"

namespace tegula::detail {

/// The first w rows, best first; or all rows, if there are fewer.
template <Scalar T>
struct Winners {
  Window<T> rows;       ///< As they are in the panel.
  Window<Index> names;  ///< Their numbers there.
  Window<T> factors;    ///< Their LU, unless there are fewer than w.
};

/// The winners end on the owner of the first strip. The panel is left as it is.
template <Scalar T>
Winners<T> tournament(Queue queue, const PanelStrips<T>& panel);

}  // namespace tegula::detail
