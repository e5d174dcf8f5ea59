// A copy of a panel, outside its matrix, packed in strips: each holds rows of one rank, in order, and the first starts
// with the panel's first tile. So an update is nothing but GEMM, and the matrix's own tiles never travel.
#pragma once

#include <functional>

#include "algorithms/parts/tuning.hpp"
#include "codelets/modes.hpp"
#include "tiles/loops/queue.hpp"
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
  PanelStrips(Queue queue, const Tiled<T>& panel, tuning::Bundle strip, Part part = {});

  /// A panel within one tile is packed as it lies, and stands in for its copy.
  PanelStrips(const Graph& graph, const Window<T>& panel)
      : strips_{{{{0, panel.rows}}, panel}},
        groups_(strips_),
        is_here_(graph.involves(panel.owner())),
        in_place_(true) {}

  [[nodiscard]] const std::vector<Rows>& strips() const { return strips_; }
  /// The pieces of the strips that one task of an update takes. Those of one rank are together.
  [[nodiscard]] const std::vector<Rows>& groups() const { return groups_; }

  /// Gives up the strips, and takes new ones whose entries are undefined.
  Windows<T> renew();

  /// Calls `submit()`, whose tasks must use only the strips and workspace on their ranks. Other ranks skip it.
  void on_its_ranks(const auto& submit) const {
    if (is_here_) submit();
  }

  /// Within that, sends a window along a tree to all those ranks.
  void share(Queue queue, const Patch& window) const;
  /// Within that, has `work` change the whole panel, in a copy on the rank of the first strip.
  void gathered(Queue queue, const std::function<void(const Window<T>&)>& work) const;
  /// Sends the strips along the rows of a C that has the panel's.
  void broadcast(Queue queue, const Tiled<T>& c) const;

  /// Calls `visit(range, window of the copy)` for each tile in some rows.
  static void for_each_tile(const Rows& rows, const std::function<void(Range, const Window<T>&)>& visit);

  /// Copies a part back, with zeros for the rest, unless the panel has stood in for its copy.
  void write_back(Queue queue, const Tiled<T>& panel, Part part = {}) const;

  /// The columns of the tiles of C, from column `first` on, for tasks that update each with the copy.
  [[nodiscard]] Ranges columns_to_update(const Graph& graph, const Tiled<T>& c, Index first = 0) const;

  // Below, V is the copy, and C has the panel's rows and lies within one of those columns.

  /// V^H C, on the owner of the first tile of C.
  [[nodiscard]] Window<T> project(Queue queue, const Tiled<T>& c, Precision precision) const;

  /// C -= V W.
  void subtract(Queue queue, const Window<T>& w, const Tiled<T>& c, Precision precision) const;

 private:
  std::vector<Rows> strips_;
  std::vector<Rows> groups_;
  bool is_here_ = false;
  bool in_place_ = false;
};

}  // namespace tegula::detail
