// The reflectors of a bulge chase, and their product with a basis.
//
// Columns of the basis are independent, and are dealt to the columns of the grid. Its rows are cut into slabs, two for
// each row of the grid, so that a rank is sent only the reflectors of its own. They are dealt forwards and then
// backwards, since the work on a row grows with its number. A slab borrows the first rows of the next for the
// reflectors that reach over.
#pragma once

#include <vector>

#include "codelets/two_stage/band.hpp"
#include "tiles/loops/queue.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

template <Scalar T>
class Sweeps {
 public:
  Sweeps(const Schedule& schedule, const Band& band, const Distribution& distribution);

  /// Takes the reflectors of the next few sweeps. Their number divides that of a bundle. Unless it `stays` on their
  /// rank, the bundle is dealt to the columns of the grid.
  void keep(Queue queue, Range sweeps, const Window<T>& reflectors, bool stays);

  /// to = Q from. Lets go of the reflectors.
  void apply(Graph& graph, Tiled<T> from, const Tiled<T>& to) &&;

 private:
  /// What one task applies to a slab.
  struct Piece {
    Range steps;
    Window<T> reflectors;
  };
  /// Some sweeps, with a piece for each slab that they reach.
  struct Bundle {
    Range sweeps;
    std::vector<Piece> pieces;
  };

  [[nodiscard]] int grid_row(std::size_t slab) const;

  Band band_;
  Distribution distribution_;
  Ranges slabs_;
  Index bundle_size_;
  std::vector<Bundle> bundles_;
};

}  // namespace tegula::detail
