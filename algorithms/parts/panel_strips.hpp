// A copy of a panel, outside its matrix, packed in strips: each holds rows of one rank, in order, and the first starts
// with the panel's first tile. So an update is nothing but GEMM, and the matrix's own tiles never travel.
#pragma once

#include <functional>

#include "algorithms/parts/tuning.hpp"
#include "codelets/modes.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

template <Scalar T>
class PanelStrips {
 public:
  /// Some rows of the panel, and where they are in the copy.
  struct Rows {
    Ranges ranges;
    Window<T> v;
  };

  /// Copies a panel that lies within one column of tiles.
  PanelStrips(Graph& graph, int priority, const Tiled<T>& panel, tuning::Bundle strip, Part part = {});

  /// A panel within one tile is packed as it lies, and stands in for its copy.
  PanelStrips(const Graph& graph, const Window<T>& panel)
      : strips_{{{{0, panel.rows}}, panel}}, groups_(strips_), is_here_(graph.concerns(panel.owner())) {}

  [[nodiscard]] const std::vector<Rows>& strips() const { return strips_; }
  /// The pieces of the strips that one task of an update takes. Those of one rank are together.
  [[nodiscard]] const std::vector<Rows>& groups() const { return groups_; }

  /// Gives up the strips, and takes new ones whose entries are undefined.
  Windows<T> renew();

  /// Whether this rank has a strip.
  [[nodiscard]] bool is_here() const { return is_here_; }

  /// Calls `visit(range, window of the copy)` for each tile in some rows.
  static void for_each_tile(const Rows& rows, const std::function<void(Range, const Window<T>&)>& visit);

  /// Copies a part back, with zeros for the rest.
  void write_back(Graph& graph, int priority, const Tiled<T>& panel, Part part = {}) const;

  // Below, V is the copy, and C has the panel's rows and lies within one column of tiles. Tasks of other
  // ranks are left out, so the copies of C must have been dropped.

  /// Whether this rank has any part in an update of C.
  [[nodiscard]] bool concerns(const Tiled<T>& c) const { return is_here_ || c.holds_any(); }

  /// V^H C, on the owner of the first tile of C. Uses this priority and the next.
  [[nodiscard]] Window<T> project(Graph& graph, int priority, const Tiled<T>& c, Precision precision) const;

  /// C -= V W, from a row of the first tile down.
  void subtract(Graph& graph, int priority, const Window<T>& w, const Tiled<T>& c, Precision precision,
                Index first = 0) const;

 private:
  std::vector<Rows> strips_;
  std::vector<Rows> groups_;
  bool is_here_ = false;
};

}  // namespace tegula::detail
