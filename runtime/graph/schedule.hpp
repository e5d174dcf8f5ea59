// What the kind of workers decides about a graph. Algorithms ask this, and never look at the machine. What follows from
// shapes and tiles is in the `tuning.hpp` of each family.
#pragma once

#include <tegula/types.hpp>

namespace tegula::detail {

class ContextImpl;

/// The same on every rank.
struct Schedule {
  /// Of all ranks. On cores, their number may decide only what leaves the bits of a result as they are.
  Index cores = 0;
  Index gpus = 0;
  /// Bytes a second between nodes; zero on one node. It is measured, so beyond that it too must leave the bits alone.
  double network = 0;

  /// The width of the panels of QR and LU; zero if it follows from the shape.
  Index panel = 0;
  Index cholesky_panel = 0;
  /// The most columns whose pivots a core chooses at once, in a time that is cubic in their number.
  Index pivot_block = 0;
  /// The reduction to a band runs at the speed of products this deep, and the chase costs in proportion to it.
  Index real_bandwidth = 0;
  Index complex_bandwidth = 0;
  /// The most sweeps of a chase that one task applies to some vectors.
  Index applied_sweeps = 0;
  Index gemv_tile_bytes = 0;
  /// With so many bytes in a row of real vectors, their product with a matrix takes about as long as reading that.
  Index krylov_row_bytes = 0;
  /// The multiply-adds that all ranks could do in the time that a step of Krylov's method waits for its small tasks.
  double krylov_latency = 0;

  /// Whether a real panel is packed once for all its products.
  bool packs_panels = false;
  /// Whether work is cut to fit the caches: unblocked kernels for small matrices, leaves within a tile, narrow strips.
  bool fits_caches = false;
  /// Whether tasks work in the host's memory, and so can permute a whole column of tiles or leave a result there.
  bool on_host = false;
  /// Whether a panel of LU on one rank may be pivoted by a tournament.
  bool tournament_within_rank = false;
  /// Whether `solve` tries single precision first.
  bool mixed_precision = false;
  /// Whether eigh and the SVD may try Krylov's method. A dry run takes the direct one, which needs more of everything.
  bool tries_krylov = false;

  /// Once for each call.
  static Schedule of(const ContextImpl& context);
};

}  // namespace tegula::detail
