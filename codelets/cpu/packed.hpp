// A real panel in the order in which a product reads it.
//
// A BLAS rearranges both factors of every product, which costs a tenth of a tile algorithm's time. A panel is a factor
// of many, so here it is rearranged once, into micro-panels. A micro-panel holds a vector's worth of rows, column after
// column, filled up with zeros. Micro-panels are the columns of a block.
#pragma once

#include "codelets/modes.hpp"

namespace tegula::detail::cpu::simd {

/// Of a vector; zero unless this processor has the functions below.
Index micro_panel_bytes();

/// The width of a register tile.
Index micro_panel_group();

/// A micro-panel's columns come in groups of that size. Two more, unused, keep micro-panels out of each other's way in
/// the cache.
template <class R>
Shape packed_shape(Shape panel) {
  const Index rows = micro_panel_bytes() / Index{sizeof(R)};
  const Index step = micro_panel_group();
  return {(((panel.cols + step - 1) / step * step) + 2) * rows, (panel.rows + rows - 1) / rows};
}

/// Those of the panel, rounded up.
template <class R>
Index packed_cols(Shape micro_panels) {
  return (micro_panels.rows * Index{sizeof(R)} / micro_panel_bytes()) - 2;
}

template <std::floating_point R>
void pack_panel(Block<const R> x, Block<R> micro_panels);

/// With L the lower triangle of A, or the transpose of the upper: B = B L^-T from the right, and L^-1 B from the left.
/// The micro-panels get the result, which is transposed in the latter case.
template <std::floating_point R>
void solve_and_pack(Side side, Uplo uplo, Diagonal diagonal, Block<const R> a, Block<R> b, Block<R> micro_panels);

/// C -= X Y^T within `part`, for the rows of two packed panels from the given ones on. If `exchanged`, the halves
/// of Y are read the other way round, and each must be whole groups of columns.
template <std::floating_point R>
void subtract_packed(Block<const R> x, Index x_first, Block<const R> y, Index y_first, bool exchanged, Part part,
                     Block<R> c);

}  // namespace tegula::detail::cpu::simd
