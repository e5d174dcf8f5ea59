// The panels of a reduction to a band. Their width has nothing to do with the tiles, so each is worked on in a copy.
#pragma once

#include <vector>

#include "algorithms/parts/stripes.hpp"

namespace tegula::detail {

/// A matrix in one tile.
template <Scalar T>
Tiled<T> allocate_on(Graph& graph, int owner, Shape shape) {
  return allocate<T>(graph, Tiling::cyclic(shape, {{shape.rows, shape.cols}, {1, 1}, 0, 0, {owner}}));
}

/// Appends to `blocks` the room for the band in a panel's columns of A, from the diagonal down, and returns it.
template <Scalar T>
Tiled<T> band_block(Graph& graph, const Tiled<T>& a, Range panel, Index bandwidth, Windows<T>& blocks) {
  const Range corner{panel.begin, panel.begin + 1};
  const Shape shape{std::min(2 * bandwidth, a.cols() - panel.begin), panel.size()};
  const Tiled<T> block = allocate_on<T>(graph, a.owner(corner, corner), shape);
  blocks.push_back(block({0, shape.rows}, {0, shape.cols}));
  return block;
}

/// The QR factorization (I - V T V^H) R of a panel.
template <Scalar T>
class BandPanel {
 public:
  /// Room for a panel with this tiling, but in one column of tiles, the first of which holds a square if it can.
  BandPanel(Queue queue, Tiling tiling);

  /// To be written before `factor`. V takes its place, with its ones and zeros, and has no more columns than rows.
  [[nodiscard]] const Tiled<T>& entries() const { return v_; }

  /// Returns R.
  Tiled<T> factor();

  [[nodiscard]] Window<T> v(Range rows) const { return v_(rows, {0, v_.cols()}); }
  [[nodiscard]] const Window<T>& t() const { return t_; }

  /// The rows of V T in each stripe, as their adjoint, on its root.
  [[nodiscard]] Windows<T> scaled(const Stripes& stripes) const;

 private:
  Queue queue_;
  Tiled<T> v_;
  Window<T> t_;
};

/// The product of the panels' reflectors, kept in LAPACK's packed form in the last rows of a basis.
template <Scalar T>
class BandReflectors {
 public:
  /// With the scalars of those that lie there already.
  explicit BandReflectors(const Tiled<T>& packed, std::vector<T> tau = {})
      : packed_(packed), columns_(std::ssize(tau)), tau_(std::move(tau)) {}

  /// The panels come in order.
  void keep(Graph& graph, const BandPanel<T>& panel);

  /// Collective. Waits. To be called after the last panel.
  void close(Graph& graph);

  /// C = Q C, for a C whose last rows are on the ranks of the packed ones, and cut nowhere else.
  void apply(Graph& graph, const Tiled<T>& c) const;

 private:
  Tiled<T> packed_;
  Index columns_;
  Windows<T> t_;
  std::vector<T> tau_;
};

}  // namespace tegula::detail
