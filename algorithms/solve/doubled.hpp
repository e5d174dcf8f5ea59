// Vectors and residuals in doubled precision, tile by tile. `codelets/residual/doubled.hpp` has the arithmetic.
// Operands that are not factors of a product have equal tilings.
#pragma once

#include "algorithms/blas/products.hpp"
#include "codelets/residual/doubled.hpp"

namespace tegula::detail {

/// The sum of two words, of which the first is the sum rounded.
template <Scalar W>
struct Doubled {
  Tiled<W> high;
  Tiled<W> low;

  [[nodiscard]] Doubled rows(Range i) const { return {high.row_range(i.begin, i.end), low.row_range(i.begin, i.end)}; }
};

/// See `FinishResidual`.
template <Scalar W>
struct Residual {
  Residual(Graph& graph, const Tiling& tiling);
  [[nodiscard]] Residual rows(Range i) const;

  Tiled<W> r;
  Tiled<W> terms;
  Tiled<W> error;
  Tiled<W> rounded_error;
};

/// The residual c - A x, or c - z - A x. The tiles of A stay where they are. `least` is that of `DoubledSum`.
template <Scalar T>
void subtract_product(Graph& graph, const OpView<T>& a, const Doubled<Double<T>>& x, double least, bool subtracts_z,
                      const Tiled<Double<T>>& c, const Doubled<Double<T>>& z, const Residual<Double<T>>& residual);

// See the codelets of these names.

template <Scalar W>
Tiled<W> relative_change(Graph& graph, const Tiled<W>& dz, const Tiled<W>& z, double least, bool skips_zeros);

template <Scalar W>
void correct(Graph& graph, const Tiled<W>& dz, const Tiled<W>& before, const Doubled<W>& z, bool single, double noise);

template <Scalar W>
void weigh_by_residual(Graph& graph, const Residual<W>& residual, double roundoff, const Tiled<W>& noise);

}  // namespace tegula::detail
