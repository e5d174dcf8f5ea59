// An orthonormal basis that grows by blocks. All of this is collective.
#pragma once

#include "tiles/tiled.hpp"

namespace tegula::detail {

/// X^H Y, in one tile.
template <Scalar T>
Tiled<T> inner_products(Graph& graph, const Tiled<T>& x, const Tiled<T>& y);

/// Its rows are dealt to all the ranks that hold A, whatever their grid.
template <Scalar T>
class KrylovBasis {
 public:
  /// For blocks of up to `widest` columns.
  KrylovBasis(Graph& graph, Index rows, const Distribution& of_a, Index widest);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Tiled<T> columns(Index count) const { return store_.col_range(0, count); }

  /// Vectors with its rows, and no value yet.
  [[nodiscard]] Tiled<T> block(Index cols) const;
  [[nodiscard]] Tiled<T> random_block(Index cols, std::uint64_t seed) const;

  /// The first columns, combined as those of C say.
  [[nodiscard]] Tiled<T> times(const Tiled<T>& c) const;

  /// Z -= Q Q^H Z for the first `count` columns Q. Returns Q^H Z.
  Tiled<T> project_out(const Tiled<T>& z, Index count) const;  // NOLINT(*-nodiscard)

  /// Waits. Appends as many columns as Z has, so that it spans Z too, and returns them. If Z has fewer new directions,
  /// the rest are arbitrary. Throws `NumericalError` if Z is not finite.
  Tiled<T> extend(const Tiled<T>& z);

 private:
  [[nodiscard]] Tiled<T> orthonormalized(const Tiled<T>& z) const;

  Graph* graph_;
  Index rows_;
  Distribution distribution_;
  Tiled<T> store_;
  Index size_ = 0;
};

}  // namespace tegula::detail
