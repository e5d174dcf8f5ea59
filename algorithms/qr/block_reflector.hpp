// A panel's reflectors as one operator, I - V T V^H.
//
// V is a copy, outside the matrix, with its ones and zeros written out. It is packed in strips: each holds rows of one
// rank, in order, and the first starts with the diagonal block. So an update is nothing but GEMM, with one reduction
// over the column of the grid, and the matrix's own tiles never travel.
#pragma once

#include <functional>

#include "codelets/modes.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

template <Scalar T>
class BlockReflector {
 public:
  /// Copies a panel within one column of tiles, whose first tile holds the whole diagonal block.
  BlockReflector(Graph& graph, int priority, const Tiled<T>& panel, Part part = {});

  /// Factors the copy. Returns T and R.
  std::pair<Window<T>, Window<T>> factor(Graph& graph, int priority);

  /// Writes V and R to the panel, in LAPACK's packed form.
  void write_back(Graph& graph, int priority, const Window<T>& r, const Tiled<T>& panel) const;

  /// C = (I - V op(T) V^H) C for a C with the panel's rows, within one column of tiles. Uses this priority and the
  /// next.
  void apply(Graph& graph, int priority, Op op, const Window<T>& t, const Tiled<T>& c, Precision precision) const;

  /// V^H V.
  [[nodiscard]] Window<T> gram(Graph& graph) const;

 private:
  /// Some rows of the panel, and where they are in a strip.
  struct Group {
    Ranges rows;
    Window<T> v;
  };

  /// Calls `visit(rows, window of V)` for each tile of the panel.
  void for_each_tile(const std::function<void(Range, const Window<T>&)>& visit) const;

  Windows<T> strips_;
  std::vector<Group> groups_;
};

}  // namespace tegula::detail
