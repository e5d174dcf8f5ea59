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

  /// Sends V and T along the rows of C, for an update of those from the step's diagonal down, and from column `first`
  /// on. Returns the columns of its tiles.
  [[nodiscard]] Ranges broadcast(const Step& k, const Window<T>& t, const Tiled<T>& c, Index first = 0) const;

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
