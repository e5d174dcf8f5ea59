// The sizes that shape eigh and the SVD. They depend on the threads only through the tiles, unless they leave
// the result as it is, or there is a GPU.
#pragma once

#include <algorithm>

#include "algorithms/parts/tuning.hpp"
#include "codelets/two_stage/band.hpp"
#include "runtime/graph/schedule.hpp"

namespace tegula::detail::tuning {

/// A small matrix gains nothing from deep products.
template <Scalar T>
Index bandwidth(const Schedule& schedule, Index order) {
  if (order <= 320) return Band::width_step;
  return std::min(Band::widest, is_complex<T> ? schedule.complex_bandwidth : schedule.real_bandwidth);
}

/// Up to this size, what one stage reads and writes for each reflector stays in the caches, and it beats two on a few
/// cores. More cores get short tiles, and so never take it.
inline double most_one_stage_bytes(bool hermitian) { return (hermitian ? 12 : 3) << 20; }

/// A QR saves flops from 5 : 3 on without U, and from 8 : 3 on with it. One rule for both gives both the same values.
inline bool qr_comes_first(Shape shape) { return shape.cols > 0 && shape.rows >= 2 * shape.cols; }

/// Products with a tall tile are cut into tasks of so many rows.
inline Index product_rows(const Schedule& schedule, TileSize tile) {
  return schedule.fits_caches ? 2 * tile.cols : tile.rows;
}

/// The steps whose updates are made together. One update of rank 128 leaves a GPU waiting for its memory, and one of
/// 512 does not. Across ranks the factors that are held back would have to travel at every step.
inline Index deferred_steps(const Schedule& schedule, int ranks) { return schedule.fits_caches || ranks > 1 ? 1 : 4; }

/// In a row of ranks, each stripe of a Hermitian matrix costs a step some ten tasks and four messages. So it joins the
/// rows of several narrow tiles, up to this many, while three stripes remain. The GPUs of one rank take all the rows of
/// a tile.
inline Index stripe_rows(const Schedule& schedule, Index rows, const Distribution& d) {
  if (!schedule.fits_caches && d.grid == Grid{1, 1}) return rows;
  return d.grid.rows > 1 || d.grid.cols == 1 || has_short_tiles(rows, d) ? 0 : std::min<Index>(rows / 3, 576);
}

/// The partial sums, on one rank, of a stripe of a product with the trailing matrix. Their tasks run side by side.
inline std::size_t chains(Index rows, const Distribution& d) { return has_short_tiles(rows, d) ? 8 : 1; }

/// The sweeps that one task applies to some vectors. A row of nodes waits for all their reflectors to arrive.
inline Index applied_sweeps(const Schedule& schedule, const Distribution& d) {
  const bool in_a_row = schedule.network > 0 && schedule.gpus == 0 && d.grid.rows == 1;
  return std::min(schedule.applied_sweeps / (in_a_row ? 2 : 1), 4 * d.tile.cols);
}

/// The sweeps of one task of the chase. On a core it needs a stretch of as many bandwidths, which should fit L2, and
/// half the number of stretches can be in work at once. So they are shorter for many cores. A GPU overlaps sweeps only
/// within a task.
inline Index chased_sweeps(const Schedule& schedule, Index order, const Distribution& d) {
  if (schedule.gpus > 0) return applied_sweeps(schedule, d);
  return std::clamp<Index>(d.tile.cols / 12, 2, has_short_tiles(order, d) ? 4 : 8);
}

/// The columns of a stretch. A GPU takes the whole band, which at order 16384 in f64 is 18 to 24 MiB of an H100's 50 of
/// L2.
inline Index stretch_columns(const Schedule& schedule, const Band& band, Index sweeps) {
  return schedule.gpus > 0 ? band.order + band.width : sweeps * band.width;
}

/// A rank runs so many tasks' sweeps in a row: as many as still leave the others something to do, and enough to pay for
/// its messages.
inline Index chase_turn(Index stretches, Index ranks) { return std::clamp<Index>(stretches / 4 / ranks, 4, 8); }

/// The next rank starts only when one is a turn and a stretch ahead. On a band too short for a few such lags, ranks
/// would mostly work one after another. A band of a few megabytes is then not worth passing round. Nor is any on a slow
/// network: a core chases through some 0.3 GB of band a second, and all links together should carry twice what one rank
/// does.
inline bool chase_stays(const Schedule& schedule, Index stretches, Index sweeps, Index ranks) {
  const double of_one_rank = 0.3e9 * static_cast<double>(schedule.cores) / static_cast<double>(ranks);
  return stretches < std::clamp<Index>(2 * sweeps, 8, 16) ||
         (schedule.network > 0 && schedule.network * static_cast<double>(ranks) < 2 * of_one_rank);
}

/// Whether the one rank that has chased keeps the reflectors too. In a row of ranks each needs them all, so to deal
/// them out would only send some twice. They take up to 50 MB in f64.
inline bool keeps_reflectors(Index order, const Distribution& d) { return d.grid.rows == 1 && order <= 3072; }

/// The columns to which one task applies sweeps. On a core, 48 share each fetch of a reflector, and 192 its
/// preparation. A GPU works on a wavefront of steps, which is shorter, and so sooner filled, the more columns it has.
inline Index swept_columns(const Schedule& schedule, TileSize tile, Index columns) {
  if (schedule.gpus > 0) {
    const Index tiles = std::min(columns / schedule.gpus, Index{2048}) / tile.cols;
    return tile.cols * std::clamp<Index>(tiles, 1, 4);
  }
  return std::min(tile.cols, 48 * std::clamp<Index>(columns / 48 / 2 / schedule.cores, 1, 4));
}

/// The rows of a leaf of divide and conquer, which runs on a core. They share the division that an entry of a Cauchy
/// matrix costs.
inline Index leaf_order(TileSize tile) { return std::min<Index>(2 * tile.cols, 512); }

/// The same on a GPU. There one thread spends some 0.25 us times the square of it, for all leaves at once, and then
/// each leaf costs four tasks of some 20 us. The sum is least where its cube is 160 times the order.
inline Index device_leaf_order(Index order, TileSize tile) {
  return std::min<Index>(2 * tile.cols, order <= 512 ? 32 : (order <= 4096 ? 64 : 128));
}

/// The rows that go through the merges above them together on a GPU. Making a Cauchy matrix then takes a twentieth of
/// the time of its product, or less, while their workspace is a few columns of tiles.
inline Index device_strip_rows(TileSize tile) { return std::min<Index>(4 * tile.cols, 4096); }

}  // namespace tegula::detail::tuning
