// The sizes of a matrix's rows or columns, on the host of every rank.
#pragma once

#include <memory>
#include <vector>

#include "codelets/modes.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

using Sizes = std::vector<double>;

/// Submits its tasks when it is made, so that several measurements, and other work, can share one wait.
class Measurement {
 public:
  /// Tiles outside `part` are not touched.
  template <Scalar T>
  Measurement(Graph& graph, const Tiled<T>& a, Measure measure, Lines lines, Part part = {});

  /// Collective. Waits for the graph. A line that holds NaN or an infinity has an infinite size. In a dry run, all
  /// sizes are one.
  [[nodiscard]] Sizes get() const;

 private:
  struct Piece {
    Index first;
    Sizes sizes;
  };

  Graph* graph_;
  Reduction how_;
  Index count_;
  std::vector<std::shared_ptr<Piece>> pieces_;  ///< Shared with the tasks, which may outlive this object.
};

/// Collective. Waits. The largest real or imaginary part of each line.
template <Scalar T>
Sizes largest_parts(Graph& graph, const Tiled<T>& a, Lines lines, Part part = {}) {
  return Measurement(graph, a, Measure::largest_part, lines, part).get();
}

}  // namespace tegula::detail
