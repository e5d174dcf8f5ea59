// Variants of tile operations, shared by their CPU and CUDA bodies.
#pragma once

#include "runtime/part.hpp"

namespace tegula::detail {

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

/// A norm of a row or column. Each is NaN or infinite if an entry is.
enum class NormKind {
  largest_part,  ///< The largest absolute real or imaginary part: finite whenever the entries are.
  largest,       ///< The largest modulus.
  sum,           ///< The sum of the moduli.
  euclidean,     ///< The 2-norm, with no overflow or underflow on the way.
};

/// Whether the columns of a matrix, or its rows, are measured or moved.
enum class Axis { columns, rows };

/// An entry of a row or column is moved only if it lies in both.
struct MovedParts {
  Part source{};
  Part target{};
};

/// The arithmetic of a product on a GPU.
enum class Precision { full, tf32 };

}  // namespace tegula::detail
