// The sizes that shape the factorizations. They follow from the `Schedule`, the shape and the tiles, never from the
// number of threads.
#pragma once

#include <algorithm>
#include <bit>

#include <tegula/distribution.hpp>

#include "codelets/cuda/tuning.hpp"
#include "runtime/graph/schedule.hpp"
#include "tiles/defaults.hpp"

namespace tegula::detail::tuning {

/// Whether a rank's columns are cut into many short tiles, as they are by default for many cores. Then more is spent on
/// a short critical path. The tiles decide this, and not the cores, so that a result's bits do not depend on those.
inline bool has_short_tiles(Index rows, const Distribution& d) {
  return d.grid.rows == 1 && d.tile.rows <= 1536 && rows > 3 * d.tile.rows;
}

/// A worker has only its share of each update to do while the next panel is factored, in a time that grows with the
/// square of its width. So the rows of a rank, or those of a tile, bound the width too.
inline Index hidden_panel(Index widest, Index narrowest, Shape shape, const Distribution& d) {
  Index bound = widest;
  if (d.grid.rows > 1) bound = shape.rows / d.grid.rows / 64 / narrowest * narrowest;
  if (d.grid.rows == 1 && shape.rows > 3 * d.tile.rows) bound = d.tile.rows / 6 / 48 * 48;
  return std::min(widest, std::max(bound, d.grid.rows > 1 ? narrowest : 96));
}

/// A panel of width w adds about 1.5 w/n to the flops of a QR, and is the depth of the update's products.
inline Index qr_panel(const Schedule& schedule, Shape shape, const Distribution& d) {
  if (schedule.panel > 0) return schedule.panel;
  constexpr Index step = 48;  // Whole register tiles, for our kernels and for common GEMMs.
  return hidden_panel(std::clamp<Index>(std::min(shape.rows, shape.cols) / 32 / step, 1, 4) * step, 96, shape, d);
}

/// A leaf of TSQR makes no copy of V and no large T. On the cores of one rank that pays for any small or narrow matrix,
/// unless its tiles cut its rows apart. On a GPU it pays for one that is both, by its one launch.
inline bool leaves_beat_panels(const Schedule& schedule, int ranks, Shape shape, std::size_t element,
                               const Distribution& wanted) {
  const TileSize tile = wanted.tile;
  if (tile.cols != 0 && tile.cols < shape.cols) return false;
  if (!schedule.fits_caches) return ranks == 1 && is_small(shape, element) && shape.cols <= 128;
  if (ranks == 1) return is_small(shape, element) || shape.cols <= 128;
  return is_small(shape, element) && (tile.rows >= shape.rows || (tile == TileSize{} && wanted.grid == Grid{}));
}

/// With more reflectors than this, a leaf's Q is formed sooner by making their T after all.
inline constexpr Index most_unblocked_q = 320;

/// Panels of LU add no flops, and the wider they are, the less often swaps go through the matrix.
/// A rank holds four or five panels of LU at a time, which should come to a quarter of its part of the matrix.
/// Short ones take a few megabytes whatever their width, and cutting a tile's in two would cost a tenth of the time.
inline Index lu_panel(const Schedule& schedule, Shape shape, const Distribution& d) {
  if (schedule.panel > 0) return schedule.panel;
  const Index affordable = d.grid.rows > 1 || d.grid.cols == 1 ? 384 : shape.cols / 18 / d.grid.cols;
  const Index least = shape.rows <= 3072 ? 192 : 144;
  const Index panel = hidden_panel(std::clamp<Index>(affordable, least, 384), 128, shape, d);
  return panel < d.tile.cols && d.tile.cols <= panel + 16 ? d.tile.cols : panel;  // As one of whole blocks may be.
}

/// Tiles cross the bus whole, so those of a triangle are no taller than a GPU needs for its peak.
inline constexpr Index triangle_tile_rows = 8192;

/// In a row of nodes, short tiles let a panel of a Cholesky start back while the one before is still arriving, so that
/// links carry both ways at once.
inline Index pipelined_tile_rows(const Schedule& schedule, const Distribution& d) {
  const bool in_a_row = schedule.network > 0 && schedule.gpus == 0 && d.grid.rows == 1 && d.grid.cols > 1;
  return in_a_row ? std::min(d.tile.rows, 3 * d.tile.cols) : d.tile.rows;
}

/// The same for a matrix in the caller's arrays. The panels of an upper triangle are rows.
inline TileSize cholesky_tile(const Schedule& schedule, const Distribution& d, bool lower) {
  const Index rows = std::min(lower ? pipelined_tile_rows(schedule, d) : d.tile.rows, triangle_tile_rows);
  return {lower || d.grid.rows > 1 ? rows : d.tile.cols, d.tile.cols};
}

/// Beyond so many, partial pivoting would keep the other ranks waiting for the one that factors a panel.
inline constexpr int most_ranks_for_gathering = 16;

/// The panels of a product have no path to keep short, so they can be deeper than those of a factorization.
inline Index product_depth(const Schedule& schedule, const Distribution& d) {
  return schedule.gpus > 0 ? d.tile.cols : 256;
}

/// Likewise the tiles of its result are as large as leaves a few for each worker.
inline TileSize product_tile(const Schedule& schedule, Shape shape, const Distribution& d) {
  const Index depth = product_depth(schedule, d);
  const bool enough = shape.area() >= 2 * Shape{d.grid.rows > 1 ? depth : d.tile.rows, depth}.area() *
                                          static_cast<double>(schedule.cores);
  if (schedule.gpus > 0 || (!enough && schedule.cores > Index{d.grid.rows} * d.grid.cols)) return d.tile;
  return {d.grid.rows > 1 ? depth : (d.tile.rows + depth - 1) / depth * depth, depth};
}

/// The pivots of a panel are ranked on a core, at a cost that is cubic in its width.
inline Index pivoted_panel(const Schedule& schedule, Shape shape, const Distribution& d) {
  return std::min<Index>(qr_panel(schedule, shape, d), 128);
}

/// Up to this size a pivoted QR of one tile goes column by column.
inline bool pivots_in_cache(const Schedule& schedule, Shape shape) {
  return schedule.fits_caches && shape.area() <= 384 * 384;
}

/// The sketch has this many columns more than a panel, so that even the last pivot's norm is known within a fifth.
inline constexpr Index oversampling = 16;

/// Rotations are made one after another, so their panels are narrow. A task takes up to `rotated_rows` rows, and is cut
/// where `givens_panel` rows in a row have nothing to annihilate.
inline constexpr Index givens_panel = 48;
inline constexpr Index rotated_rows = 1024;

/// The most tiles, and the most rows (in tile widths, and at least), that are treated as one.
struct Bundle {
  Index tiles;
  Index rows;
  [[nodiscard]] Index most_rows(TileSize tile) const {
    return std::clamp<Index>(tiles / 2 * tile.cols, rows, INT32_MAX);
  }
};

/// One task updates this much of a column: enough for the sum of the partial products to cost nothing. With many cores,
/// or on a large grid, the next panel waits for one such task, so it is shorter.
inline Bundle group(Index rows, const Distribution& d) {
  if (d.grid.rows >= 4 && d.tile.cols <= 384) return {.tiles = 4, .rows = 768};
  return {.tiles = 8, .rows = has_short_tiles(rows, d) ? 768 : 1536};
}

/// One task factors a QR panel up to this height. Beyond it TSQR, which doubles the panel's flops, pays by its
/// parallelism. A panel that spans ranks takes a tree anyway, and so has short leaves, as has one for many cores.
inline Bundle qr_strip(Index rows, const Distribution& d) {
  return d.grid.rows > 1 || has_short_tiles(rows, d) ? group(rows, d) : Bundle{.tiles = 32, .rows = 16384};
}

/// Partial pivoting needs all of an LU panel in one tile. Many cores would wait for that, and hold a tournament
/// instead.
inline Bundle lu_strip(Index rows, const Distribution& d, bool partial) {
  const bool tournament = d.grid.rows > 1 || (!partial && has_short_tiles(rows, d) && d.tile.rows >= 256);
  return tournament ? group(rows, d) : Bundle{.tiles = Index{1} << 24, .rows = INT32_MAX};
}

/// The chains of tasks in which a rank sums each of so many blocks of rows of a residual, so that all its cores have
/// one.
inline std::size_t residual_chains(std::size_t blocks) { return (blocks + 15) / blocks; }

/// The same for a product of this depth with a few columns. Each chain costs a few passes through those.
inline std::size_t thin_chains(Index depth, Index cols) {
  return static_cast<std::size_t>(std::clamp<Index>(depth / (128 * cols), 4, 64));
}

/// The same for a sum of one small square from each block row.
inline constexpr std::size_t square_chains = 8;

/// The partial sums of a tile's column. On a GPU a warp makes each.
inline Index partial_sums(const Schedule& schedule, Index rows) { return schedule.on_host ? 1 : (rows + 2047) / 2048; }

/// The right-hand sides that are refined together. Each takes a dozen vectors.
inline constexpr Index refined_together = 32;

/// To refine a column costs some twenty times its solve. Up to a few milliseconds that is not worth saving.
inline bool probes_pay(Shape shape, Index right_hand_sides) {
  return right_hand_sides > 8 && shape.area() * static_cast<double>(right_hand_sides) > 0x1p22;
}

/// Single precision saves half of a factorization, and some five steps of refinement must cost less than that.
inline bool refinement_pays(Index order, Index right_hand_sides, bool complex, bool cholesky) {
  const Index least = cholesky ? (complex ? 300 : 400) : (complex ? 200 : 256);
  return order >= least && right_hand_sides <= order / 200;
}

/// L D L^H has half the flops of LU, but compares the triangles first, and waits at each panel. On GPUs that wait is
/// for a core.
inline bool ldl_beats_lu(const Schedule& schedule, Index order, bool complex) {
  return order >= (schedule.gpus > 0 ? 32768 : 2000) / (complex ? 2 : 1);
}

/// Whether the augmented matrix of least squares, of order m + n, is worth factoring as a last resort. It is `needed`
/// if the rank is known to be full and there is no answer yet. Otherwise it is mostly singular, or no better.
inline bool can_augment(Shape tall, bool needed) {
  return tall.rows + tall.cols <= (needed ? std::max<Index>(4096, 3 * tall.cols) : 256);
}

/// Among so many columns, every row of a dense matrix has an entry near its largest.
inline constexpr Index sampled_columns = 64;

/// Triangles that one task merges: few enough to add little work to the critical path.
inline constexpr std::size_t fan_in = 8;

/// What a rank gets in a step of a redistribution. A block from `unpacked_bytes` on is worth a message of its own,
/// which saves a copy.
inline constexpr Index redistributed_bytes = 4 << 20;
inline constexpr Index unpacked_bytes = 512 << 10;
/// Of a rank, in one step of an exchange in place. A step costs 0.2 ms besides its bytes.
inline constexpr Index exchanged_bytes = 6 << 20;

/// The multiprocessors that chains of leaves are cut for: an H100's. A device with fewer takes them in more waves.
inline constexpr Index multiprocessors = 132;

/// The threads that hold a leaf of this shape in their registers.
inline Index holding_threads(Shape leaf, std::size_t element) {
  const Index entries = cuda::tuning::held_columns * (cuda::tuning::held_bytes / static_cast<Index>(element));
  return leaf.rows * static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(leaf.cols))) / entries;
}

/// On a core, a leaf of 64 columns fills half of L2, or all of it in c128, where shorter ones lose more at their ends.
///
/// On a GPU, two leaves fill the registers of a multiprocessor, so that one is updated while the other waits for a
/// reflector. If that would give each only one leaf, they are twice as tall, and the tree is flatter. A tile that would
/// fit in shared memory is one leaf, as is one so wide that cuBLAS does better.
inline Index leaf_rows(const Schedule& schedule, Shape tile, std::size_t element) {
  if (schedule.fits_caches) return std::max(tile.cols, Index{element == sizeof(float) ? 1024 : 512});
  constexpr Index widest = 128;
  constexpr double shared_bytes = 227 * 1024;
  if (tile.cols > widest || tile.area() * static_cast<double>(element) <= shared_bytes)
    return std::max(tile.cols, tile.rows);
  Index rows = cuda::tuning::tallest_held_leaf(element);
  const auto crowded = [&] {
    const Index sharing = tile.rows > multiprocessors * rows ? 2 : 1;
    return sharing * holding_threads({rows, tile.cols}, element) > cuda::tuning::holding_threads;
  };
  while (rows / 2 >= tile.cols && crowded()) rows /= 2;
  return rows;
}

/// A core folds all leaves of a tile into one triangle. A GPU has as many chains as it runs at once, but no more than
/// leave a quarter of the rows to the next level of the tree.
inline Index chain_rows(const Schedule& schedule, Shape tile, std::size_t element) {
  const Index leaf = leaf_rows(schedule, tile, element);
  if (schedule.fits_caches || leaf >= tile.rows) return std::max(leaf, tile.rows);
  constexpr Index warp = 32;
  const Index threads =
      std::clamp<Index>(holding_threads({leaf, tile.cols}, element), warp, cuda::tuning::holding_threads);
  const Index chains = multiprocessors * (cuda::tuning::holding_threads / threads);
  return (std::max((tile.rows + chains - 1) / chains, 4 * tile.cols) + leaf - 1) / leaf * leaf;
}

}  // namespace tegula::detail::tuning
