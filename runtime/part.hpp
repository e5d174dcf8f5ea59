// A triangle of a matrix, as a block of it sees it.
#pragma once

#include "runtime/block.hpp"

namespace tegula::detail {

/// A region of a block, relative to the diagonal of the matrix that the block is cut from.
struct Part {
  enum class Kind { all, upper, lower, strictly_upper, strictly_lower, diagonal_only };

  Kind kind = Kind::all;
  Index diagonal = 0;  ///< Entry (i, j) of the block is on the diagonal where j - i equals this.

  /// The rows of column j that belong to the part are [first_row, end_row).
  [[nodiscard]] TEGULA_HOST_DEVICE Index first_row(Index j, Index rows) const {
    if (kind == Kind::lower || kind == Kind::diagonal_only) return clamped(j - diagonal, rows);
    return kind == Kind::strictly_lower ? clamped(j - diagonal + 1, rows) : 0;
  }
  [[nodiscard]] TEGULA_HOST_DEVICE Index end_row(Index j, Index rows) const {
    if (kind == Kind::upper || kind == Kind::diagonal_only) return clamped(j - diagonal + 1, rows);
    return kind == Kind::strictly_upper ? clamped(j - diagonal, rows) : rows;
  }
  [[nodiscard]] TEGULA_HOST_DEVICE bool on_diagonal(Index i, Index j) const { return j - i == diagonal; }

  [[nodiscard]] TEGULA_HOST_DEVICE bool has(Index i, Index j) const {
    return first_row(j, i + 1) <= i && i < end_row(j, i + 1);
  }

  [[nodiscard]] bool strict() const { return kind == Kind::strictly_upper || kind == Kind::strictly_lower; }

  /// The same region, seen from the sub-block that starts at (i, j).
  [[nodiscard]] Part from(Index i, Index j) const { return {kind, diagonal + i - j}; }

  /// Whether a block has any entry in the part.
  [[nodiscard]] bool meets(Shape shape) const {
    return end_row(shape.cols - 1, shape.rows) > 0 && first_row(0, shape.rows) < shape.rows;
  }

 private:
  TEGULA_HOST_DEVICE static Index clamped(Index i, Index rows) {
    if (i < 0) return 0;
    return i < rows ? i : rows;
  }
};

}  // namespace tegula::detail
