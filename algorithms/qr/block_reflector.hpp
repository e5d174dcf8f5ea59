// A panel's reflectors as one operator, I - V T V^H (`larfb`). V is a copy, with its ones and zeros written out.
#pragma once

#include "algorithms/parts/panel_strips.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

template <Scalar T>
class BlockReflector {
 public:
  /// Copies a panel within one column of tiles, whose first tile holds the whole diagonal block.
  BlockReflector(Queue queue, const Tiled<T>& panel, Part part = {})
      : v_(queue, panel, tuning::qr_strip(panel.rows(), panel.distribution()), part) {}

  /// Factors the copy. Returns T and R.
  std::pair<Window<T>, Window<T>> factor(Queue queue);

  /// Writes V and R to the panel, in LAPACK's packed form.
  void write_back(Queue queue, const Window<T>& r, const Tiled<T>& panel) const;

  /// Writes V alone, with its ones and zeros.
  void write_v(Queue queue, const Tiled<T>& panel) const { v_.write_back(queue, panel); }

  /// The columns of the tiles of C, from column `first` on, for an update of its rows from the step's diagonal down.
  [[nodiscard]] Ranges columns_to_update(const Step& k, const Tiled<T>& c, Index first = 0) const {
    return v_.columns_to_update(k.graph(), c.row_range(k.begin, c.rows()), first);
  }

  /// C = (I - V op(T) V^H) C, for the panel's rows of one of those columns.
  void apply(Queue queue, Op op, const Window<T>& t, const Tiled<T>& c, Precision precision) const;

  /// V^H V.
  [[nodiscard]] Window<T> gram(Queue queue) const;

 private:
  void factor_by_tree(Queue queue, const Window<T>& t, const Window<T>& r);
  [[nodiscard]] Windows<T> strips() const;

  PanelStrips<T> v_;
};

}  // namespace tegula::detail
