// Variants of tile operations, shared by their CPU and CUDA bodies.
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

/// What a copy does to its source.
struct Transform {
  bool transpose = false;
  bool conjugate = false;
  /// The part of the destination that comes from the source. The rest of the source is not read, and the rest of the
  /// destination becomes zero, except that a strict triangle gets ones on the diagonal.
  Part part{};
  /// Leaves the rest of the destination alone instead. Not for a transpose.
  bool keep_rest = false;
};

/// A size of a row or column. Each is NaN or infinite if an entry is.
enum class Measure {
  largest_part,  ///< The largest absolute real or imaginary part: finite whenever the entries are.
  largest,       ///< The largest modulus.
  sum,           ///< The sum of the moduli.
  euclidean,     ///< The 2-norm, with no overflow or underflow on the way.
};

/// Which lines of a matrix are measured or scaled.
enum class Lines { columns, rows };

/// The arithmetic of a product on a GPU.
enum class Precision { full, tf32 };

}  // namespace tegula::detail
