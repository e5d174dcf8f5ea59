// A matrix as a product sees it.
#pragma once

#include <utility>

#include "runtime/part.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// op(A). Its tiles outside `part` count as zeros, and are not touched.
template <class T>
struct OpView {
  Tiled<T> matrix;
  Op op = Op::none;
  Part part{};

  [[nodiscard]] Index rows() const { return plain() ? matrix.rows() : matrix.cols(); }
  [[nodiscard]] Ranges row_ranges() const { return plain() ? matrix.row_ranges() : matrix.col_ranges(); }
  [[nodiscard]] Ranges col_ranges() const { return plain() ? matrix.col_ranges() : matrix.row_ranges(); }

  /// What `op` turns into rows i and columns j.
  [[nodiscard]] Window<T> operator()(Range i, Range j) const { return plain() ? matrix(i, j) : matrix(j, i); }
  [[nodiscard]] Tiled<T> stored(Range i, Range j) const { return plain() ? matrix.block(i, j) : matrix.block(j, i); }
  [[nodiscard]] int owner(Range i, Range j) const { return plain() ? matrix.owner(i, j) : matrix.owner(j, i); }

  [[nodiscard]] bool has(Range i, Range j) const {
    if (!plain()) std::swap(i, j);
    return part.from(i.begin, j.begin).meets({i.size(), j.size()});
  }

  /// For an `op` that is none or the adjoint, or where only the places of the blocks matter.
  [[nodiscard]] OpView adjoint() const { return {matrix, plain() ? Op::adjoint : Op::none, part}; }

  // See `Tiled`.
  [[nodiscard]] bool holds_rows(Range i) const { return plain() ? matrix.holds_rows(i) : matrix.holds_cols(i); }
  [[nodiscard]] bool holds_cols(Range j) const { return plain() ? matrix.holds_cols(j) : matrix.holds_rows(j); }
  [[nodiscard]] bool ends_tile(Index col) const { return matrix.ends_tile(plain(), col); }

 private:
  [[nodiscard]] bool plain() const { return op == Op::none; }
};

/// A or, if `transposed`, its transpose.
template <class T>
OpView<T> transposed_if(bool transposed, const Tiled<T>& a) {
  return {a, transposed ? Op::transpose : Op::none};
}

}  // namespace tegula::detail
