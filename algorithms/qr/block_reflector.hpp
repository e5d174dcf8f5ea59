// A panel's reflectors as one operator, I - V T V^H. V is a packed copy, with its ones and zeros written out.
#pragma once

#include "algorithms/parts/panel_strips.hpp"

namespace tegula::detail {

template <Scalar T>
class BlockReflector {
 public:
  /// Copies a panel within one column of tiles, whose first tile holds the whole diagonal block.
  BlockReflector(Graph& graph, int priority, const Tiled<T>& panel, Part part = {})
      : v_(graph, priority, panel, tuning::qr_strip(panel.rows(), panel.distribution()), part) {}

  /// Factors the copy. Returns T and R.
  std::pair<Window<T>, Window<T>> factor(Graph& graph, int priority);

  /// Writes V and R to the panel, in LAPACK's packed form.
  void write_back(Graph& graph, int priority, const Window<T>& r, const Tiled<T>& panel) const;

  /// Writes V alone, with its ones and zeros.
  void write_v(Graph& graph, int priority, const Tiled<T>& panel) const { v_.write_back(graph, priority, panel); }

  /// C = (I - V op(T) V^H) C for a C with the panel's rows, within one column of tiles, and without copies. Uses this
  /// priority and the next.
  void apply(Graph& graph, int priority, Op op, const Window<T>& t, const Tiled<T>& c, Precision precision) const;

  /// V^H V.
  [[nodiscard]] Window<T> gram(Graph& graph) const;

 private:
  [[nodiscard]] Windows<T> strips() const;

  PanelStrips<T> v_;
};

}  // namespace tegula::detail
