// The tile size and grid of a matrix whose maker left them open.
#pragma once

#include <algorithm>

#include <tegula/distribution.hpp>

#include "runtime/context/context_impl.hpp"

namespace tegula::detail {

/// Whether a matrix is best kept in blocks of whole rows.
bool is_tall_and_skinny(Shape shape);

inline bool is_short_and_wide(Shape shape) { return is_tall_and_skinny({shape.cols, shape.rows}); }

/// Up to this order one core is done with a matrix before a second could be of help.
inline constexpr Index small_order = 512;

/// The widest type takes four times the arithmetic.
inline bool is_small(Shape shape, std::size_t element) {
  return std::max(shape.rows, shape.cols) <= (element > sizeof(double) ? small_order * 5 / 8 : small_order);
}

/// Throws `InvalidArgument` if the distribution cannot be used with so many ranks. What is left open is not checked.
void check(const Distribution& distribution, int ranks);

/// Checks `wanted`, and chooses what it leaves open. Every rank gets the same.
Distribution complete(Distribution wanted, const ContextImpl& context, Shape shape, std::size_t element);

/// The same for a matrix whose columns are the matrices of a batch. Its tiles get whole columns, and its grid one row.
Distribution complete_for_batch(Distribution wanted, const ContextImpl& context, Shape shape, std::size_t element);

/// `base`, with the tile size and grid replaced where they are given.
Distribution overridden(Distribution base, TileSize tile, Grid grid);

}  // namespace tegula::detail
